#include "io/corpus/json_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "divgroup/error.hpp"
#include "support/options.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// Shows each string or integer that no array holds, by its keys joined with dots. It builds no
/// tree.
class FieldVisitor final : public nlohmann::json::json_sax_t {
 public:
  using OnField = std::function<void(std::string_view name, std::string& value)>;

  /// Returns the offset of the first fault, which is the size if the text ends too early.
  static std::optional<std::size_t> visit(std::string_view text, OnField on_field,
                                          OnField on_integer = {}) {
    FieldVisitor visitor(std::move(on_field), std::move(on_integer));
    if (!nlohmann::json::sax_parse(text, &visitor)) return std::min(visitor.fault_, text.size());
    const std::size_t zero = text.find('\0');  // the parser takes it for the end
    return zero == std::string_view::npos ? std::nullopt : std::optional(zero);
  }

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t value) override { return integer(value); }
  bool number_unsigned(number_unsigned_t value) override { return integer(value); }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool string(string_t& value) override {
    if (at_field()) on_field_(name_, value);
    return true;
  }
  bool start_object(std::size_t) override {
    if (!key_starts_.empty()) name_ += '.';
    key_starts_.push_back(name_.size());
    return true;
  }
  bool key(string_t& key) override {
    name_.resize(key_starts_.back());
    name_ += key;
    return true;
  }
  bool end_object() override {
    name_.resize(std::max<std::size_t>(key_starts_.back(), 1) - 1);
    key_starts_.pop_back();
    return true;
  }
  bool start_array(std::size_t) override {
    ++open_arrays_;
    return true;
  }
  bool end_array() override {
    --open_arrays_;
    return true;
  }
  bool parse_error(std::size_t bytes_read, const std::string&,
                   const nlohmann::json::exception&) override {
    fault_ = bytes_read - 1;
    return false;
  }

 private:
  FieldVisitor(OnField on_field, OnField on_integer)
      : on_field_(std::move(on_field)), on_integer_(std::move(on_integer)) {}

  [[nodiscard]] bool at_field() const { return open_arrays_ == 0 && !key_starts_.empty(); }

  bool integer(auto value) {
    if (!on_integer_ || !at_field()) return true;
    std::string numeral = std::to_string(value);
    on_integer_(name_, numeral);
    return true;
  }

  OnField on_field_;
  OnField on_integer_;
  std::string name_;
  std::vector<std::size_t> key_starts_;  // in name_, for each open object
  std::size_t open_arrays_ = 0;
  std::size_t fault_ = 0;
};

bool is_plain_field(std::string_view name) {
  const auto is_letter = [](char byte) {
    return byte == '_' || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
  };
  return !name.empty() && name.size() <= 100 && is_letter(name.front()) &&
         std::ranges::all_of(name, [&](char byte) {
           return is_letter(byte) || is_digit(byte) || byte == '.' || byte == '-';
         });
}

}  // namespace

bool starts_as_json_object(std::string_view text) {
  text = trim_front(text);
  if (!text.starts_with('{')) return false;
  text = trim_front(text.substr(1));
  const std::size_t key_end = text.find_first_of("\"\n", 1);
  return text.starts_with('"') && key_end != std::string_view::npos && text[key_end] == '"' &&
         trim_front(text.substr(key_end + 1)).starts_with(':');
}

bool parses_as_json(std::string_view text, bool may_be_cut) {
  const auto fault = FieldVisitor::visit(text, [](std::string_view, std::string&) {});
  return !fault || (may_be_cut && *fault == text.size());
}

std::optional<std::string> likeliest_field(std::string_view record) {
  std::optional<std::string> best;
  std::pair<std::ptrdiff_t, std::size_t> most;  // spaces, then bytes
  const auto weigh = [&](std::string_view name, std::string& value) {
    const std::pair weight(std::ranges::count(value, ' '), value.size());
    if (!is_plain_field(name) || (best && weight <= most)) return;
    best = name;
    most = weight;
  };
  if (FieldVisitor::visit(record, weigh) == record.size()) {
    // The string that was cut is likely the long one. Close it after a whole word.
    FieldVisitor::visit(std::string(record.substr(0, record.rfind(' '))) + '"', weigh);
  }
  return best;
}

FieldExtractor::FieldExtractor(std::string name, std::string field, std::string source_field)
    : name_(std::move(name)), field_(std::move(field)), source_field_(std::move(source_field)) {}

void FieldExtractor::fail(std::string_view draft) const {
  throw InputError(fmt::format("{}, line {}: {}", name_, lines_ + 1, draft));
}

void FieldExtractor::take(std::string_view lines, char line_end, const OnRecord& on_record) {
  for (; !lines.empty(); ++lines_) {
    std::string_view line = lines.substr(0, lines.find(line_end));
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
    while (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
    if (trim(line).empty()) continue;
    Record record = record_of(line);
    on_record(record);
  }
}

bool FieldExtractor::take(InputFile& file, std::size_t bytes, char line_end,
                          const OnRecord& on_record) {
  for (std::size_t size = bytes; size <= kRecordBytes; size *= 2) {
    const std::string_view seen = file.peek(size);
    if (seen.empty()) return false;
    const std::string_view lines =
        seen.size() < size ? seen : seen.substr(0, seen.rfind(line_end) + 1);  // npos + 1 is 0
    if (lines.empty()) continue;
    take(lines, line_end, on_record);
    file.skip(lines.size());
    return true;
  }
  fail(fmt::format("the record is longer than the limit of {} bytes; split it", kRecordBytes));
}

FieldExtractor::OnRecord FieldExtractor::appending_to(std::string& text) {
  return [&text](Record& record) {
    std::ranges::replace_if(record.text, is_blank, ' ');
    text.append(record.text).push_back('\n');
  };
}

Record FieldExtractor::record_of(std::string_view line) {
  std::optional<std::string> text;
  std::optional<std::string> source;
  const auto on_source = [&](std::string_view name, std::string& value) {
    if (name == source_field_) source = value;
  };
  const auto on_string = [&](std::string_view name, std::string& value) {
    on_source(name, value);
    if (name == field_) text = std::move(value);
  };
  const auto fault = source_field_.empty() ? FieldVisitor::visit(line, on_string)
                                           : FieldVisitor::visit(line, on_string, on_source);
  if (!any_record_ && (fault || !text) && !trim_front(line).starts_with('{')) {
    fail(fmt::format("it starts with {}, but JSON lines have one object on each line",
                     excerpt(line)));
  }
  if (fault == line.size()) {
    fail("the record ends too early; JSON lines have one whole record on each line");
  }
  if (fault) {
    fail(fmt::format("it is not JSON in UTF-8 at byte {}, {}; mend or drop the line", *fault + 1,
                     excerpt(line.substr(*fault))));
  }
  if (!text) {
    const auto other = any_record_ ? std::nullopt : likeliest_field(line);
    fail(fmt::format("the record has no string {}; {}", excerpt(field_),
                     other && *other != source_field_
                         ? "name one that it has, as with " + option::kField.set_to(*other)
                         : "give it one, even if empty, or drop the line"));
  }
  if (!source && !source_field_.empty()) {
    fail(fmt::format("the record has no string or integer {} to name its source; {}",
                     excerpt(source_field_),
                     any_record_ ? "give it one, or drop the line"
                                 : "name one that it has, with a.b for b inside a"));
  }
  any_record_ = true;
  return {std::move(*text), std::move(source).value_or(""), lines_ + 1};
}

FieldReader::FieldReader(InputFile& file, std::string field, char line_end)
    : file_(file), extractor_(file.name(), std::move(field)), line_end_(line_end) {}

std::size_t FieldReader::read(char* buffer, std::size_t size) {
  std::size_t filled = 0;
  while (filled < size && (used_ < text_.size() || take_records())) {
    const std::size_t copied = text_.copy(buffer + filled, size - filled, used_);
    used_ += copied;
    filled += copied;
  }
  return filled;
}

bool FieldReader::take_records() {
  text_.clear();
  used_ = 0;
  return extractor_.take(file_, 1 << 18, line_end_, FieldExtractor::appending_to(text_));
}

}  // namespace divgroup
