#include "io/stream/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "divgroup/error.hpp"
#include "io/stream/signatures.hpp"
#include "support/text.hpp"

namespace divgroup {
namespace {

/// With its signature damaged or cut off, a compressed file shows only by its name. Browsers unpack
/// files and keep the name, so one that holds text is read all the same.
bool lost_its_signature(const std::filesystem::path& name, std::string_view head) {
  const std::string suffix = name.extension();
  const bool packed = suffix == ".gz" || suffix == ".xz" || suffix == ".bz2" || suffix == ".zst";
  return packed && (head.size() < 3 || std::ranges::any_of(head, is_control));
}

}  // namespace

InputFile::InputFile(const std::filesystem::path& path, const Execution& execution)
    : stored_(path, execution), unpacker_(unpacker_for(stored_)) {}

InputFile::InputFile(std::string name, std::string_view bytes)
    : stored_(std::move(name), bytes), unpacker_(unpacker_for(stored_)) {}

InputFile::InputFile(std::string name, std::unique_ptr<Unpacker> member)
    : stored_(std::move(name), std::string_view()), unpacker_(std::move(member)) {}

std::size_t InputFile::fetch(char* buffer, std::size_t size) {
  std::size_t filled = 0;
  while (filled < size && !at_end_) {
    const std::size_t got = unpacker_ ? unpacker_->unpack(buffer + filled, size - filled)
                                      : stored_.read(buffer + filled, size - filled);
    at_end_ = got == 0;
    filled += got;
  }
  return filled;
}

std::size_t InputFile::read(char* buffer, std::size_t size) {
  const std::size_t reused =
      peeked_.copy(buffer, std::min(size, peeked_end_ - peeked_begin_), peeked_begin_);
  skip(reused);
  return reused + fetch(buffer + reused, size - reused);
}

std::string_view InputFile::peek(std::size_t size) {
  if (peeked_end_ - peeked_begin_ < size && !at_end_) {
    std::memmove(peeked_.data(), peeked_.data() + peeked_begin_, peeked_end_ - peeked_begin_);
    peeked_end_ -= std::exchange(peeked_begin_, 0);
  }
  // The buffer grows only as bytes arrive, so a size that a file merely claims costs nothing.
  while (peeked_end_ - peeked_begin_ < size && !at_end_) {
    const std::size_t end = std::min(size, 2 * peeked_end_ + 4096);
    if (peeked_.size() < end) peeked_.resize(end);
    peeked_end_ += fetch(peeked_.data() + peeked_end_, end - peeked_end_);
  }
  return {peeked_.data() + peeked_begin_, std::min(size, peeked_end_ - peeked_begin_)};
}

bool InputFile::seek_past(std::uint64_t bytes) {
  if (position() > stored_bytes() || bytes > stored_bytes() - position()) return false;
  const std::size_t reused = std::min<std::uint64_t>(bytes, peeked_end_ - peeked_begin_);
  skip(reused);
  stored_.seek_past(bytes - reused);
  return true;
}

void begin_text(InputFile& file) {
  if (file.peek(kByteOrderMark.size()) == kByteOrderMark) return file.skip(kByteOrderMark.size());
  const std::string_view head = file.peek(kSignatureBytes);
  std::optional<std::string> refusal = why_not_text(head);
  const bool known = refusal && *refusal != kBinaryData;
  if (!known && !file.is_compressed() && lost_its_signature(file.name(), head.substr(0, 512))) {
    refusal = "it is named as compressed, but its start is truncated or damaged; get a whole copy";
  }
  if (refusal) throw InputError(fmt::format("{}: {}", file.name(), *refusal));
}

}  // namespace divgroup
