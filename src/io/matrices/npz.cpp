#include <archive.h>
#include <archive_entry.h>

#include <exception>
#include <memory>

#include "io/matrices/vector_formats.hpp"
#include "io/stream/messages.hpp"
#include "io/stream/npy_header.hpp"
#include "support/text.hpp"

// An .npz file is a zip archive of .npy files. It is read in one pass, so that a pipe works too.
namespace divgroup {
namespace {

class ZipReader {
 public:
  explicit ZipReader(InputFile& file)
      : file_(file), archive_(archive_read_new(), archive_read_free) {
    if (!archive_) throw std::bad_alloc();
    archive_read_support_format_zip_streamable(archive_.get());
    if (archive_read_open(archive_.get(), this, nullptr, supply, nullptr) != ARCHIVE_OK) fail();
  }

  /// Moves to the next member, and gives its name.
  std::optional<std::string> next() {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return std::nullopt;
    if (status < ARCHIVE_WARN) fail();
    const char* name = archive_entry_pathname(entry);
    return name != nullptr ? name : "?.npy";  // the locale cannot spell it
  }

  std::size_t read(char* buffer, std::size_t size) {
    const la_ssize_t got = archive_read_data(archive_.get(), buffer, size);
    if (got < 0) fail();
    return static_cast<std::size_t>(got);
  }

 private:
  static la_ssize_t supply(archive* /*reader*/, void* zip, const void** block) {
    auto& self = *static_cast<ZipReader*>(zip);
    try {
      *block = self.buffer_.data();
      return static_cast<la_ssize_t>(self.file_.read(self.buffer_.data(), self.buffer_.size()));
    } catch (...) {  // no exception may pass through libarchive
      self.error_ = std::current_exception();
      return ARCHIVE_FATAL;
    }
  }

  [[noreturn]] void fail() const {
    if (error_) std::rethrow_exception(error_);
    const char* cause = archive_error_string(archive_.get());
    fail_at(file_, kWholeFile, "it is a truncated or damaged zip archive ({}); get a whole copy",
            excerpt(cause != nullptr ? trim(cause) : "no cause given"));
  }

  InputFile& file_;
  std::string buffer_ = std::string(1 << 18, '\0');
  std::exception_ptr error_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

struct ZipMember final : Unpacker {
  explicit ZipMember(ZipReader& reader) : zip(reader) {}
  std::size_t unpack(char* buffer, std::size_t size) override { return zip.read(buffer, size); }
  ZipReader& zip;
};

}  // namespace

void read_npz(InputFile& file, const std::string& name, GatheredRows& gathered,
              const Execution& execution) {
  ZipReader zip(file);
  std::vector<std::string> names;
  bool found = false;
  bool has_arrays = false;
  while (std::optional<std::string> member = zip.next()) {
    if (!member->ends_with(".npy")) continue;
    has_arrays = true;
    member->resize(member->size() - 4);
    InputFile array(fmt::format("{}, array {}", file.name(), excerpt(*member)),
                    std::make_unique<ZipMember>(zip));
    const NpyHeader header = read_npy_header(array);
    if (header.shape.size() != 2 || !header.type.read_as()) continue;
    names.push_back(*member);
    if (name.empty() ? names.size() > 1 : *member != name) continue;
    if (found) {
      fail_at(file, kWholeFile, "it holds two arrays called {}; save it anew", excerpt(name));
    }
    found = true;
    read_dense(array, {header.shape[0], header.shape[1]}, header.type, header.fortran_order,
               gathered, execution);
    check_npy_ends(array);  // and so its checksum
  }
  if (!has_arrays) {
    fail_at(file, kWholeFile,
            "it is a zip archive, as .xlsx and PyTorch files are too, with no NumPy array; unpack "
            "it with `unzip`, or save its content as text, CSV or .npy");
  }
  if (!found || (name.empty() && names.size() > 1)) fail_to_choose(file, names, name);
}

}  // namespace divgroup
