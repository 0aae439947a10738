#include "divgroup/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <csignal>
#include <fstream>
#include <optional>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include "divgroup/error.hpp"
#include "divgroup/files.hpp"
#include "io/stream/output_name.hpp"
#include "io/stream/packer.hpp"
#include "io/stream/pipe_watch.hpp"

namespace divgroup {
namespace fs = std::filesystem;
namespace {

constexpr int kMostLinks = 40;  // as in the kernel

/// The file at the end of a chain of symbolic links, which need not exist. A link in /proc/self/fd,
/// where /dev/stdout leads, stands for an open file and not for its name, so it stays.
fs::path follow_links(fs::path path) {
  std::error_code error;
  for (int link = 0; link < kMostLinks; ++link) {
    const fs::path next = fs::read_symlink(path, error);
    if (error || fs::equivalent(path.parent_path(), "/proc/self/fd", error)) break;
    path = path.parent_path() / next;
  }
  return path;
}

std::string_view remedy_for(int error) {
  switch (error) {
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      return "; free some space, or write to another disk";
    case ENOENT:
      return "; make its folder first";
    case EACCES:
    case EROFS:
      return "; the file and its folder must be writable";
    default:
      return "";
  }
}

/// Puts off this thread's signals, so that none ends the process while a hidden name exists.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_ = {};
};

fs::path hidden_name_beside(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".divgroup-{:08x}{:08x}", random(), random());
}

}  // namespace

struct OutputFile::State {
  fs::path path;
  std::string name;
  fs::path target;
  fs::path temporary;  // the nameless file, through /proc
  fs::path hidden;     // its name just before it takes the target's
  std::optional<mode_t> older_permissions;
  std::optional<Packer> packer;
  bool owes_line_end = false;
  int descriptor = -1;
  bool committed = false;
  PipeWatch watch;
  std::size_t most_at_once = SIZE_MAX;
  std::uint64_t bytes_written = 0;

  ~State() { discard(); }

  void discard() {
    if (descriptor >= 0) close(std::exchange(descriptor, -1));
    if (!hidden.empty()) unlink(std::exchange(hidden, {}).c_str());
  }

  /// Gives the file up, so that a later commit() cannot publish a part of it.
  [[noreturn]] void fail() {
    const std::error_code error(errno, std::generic_category());
    discard();
    throw FileError(
        fmt::format("{}: cannot write it: {}{}", name, error.message(), remedy_for(error.value())),
        error);
  }

  /// Whether this output replaces or writes into that file, which is a regular one.
  [[nodiscard]] bool reaches(const struct stat& file) const {
    struct stat own = {};
    const int failed = temporary.empty() ? fstat(descriptor, &own) : stat(target.c_str(), &own);
    return failed == 0 && S_ISREG(own.st_mode) && own.st_dev == file.st_dev &&
           own.st_ino == file.st_ino;
  }

  [[nodiscard]] bool reaches(const fs::path& other) const {
    struct stat file = {};
    const int failed = other == "-" ? fstat(STDIN_FILENO, &file) : stat(other.c_str(), &file);
    return failed == 0 && reaches(file);
  }

  void open_directly(bool is_pipe) {
    // Appending keeps what a shell's `>>` already holds behind /dev/stdout.
    const int flags =
        O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | (watch.has_listener() ? O_NONBLOCK : 0);
    while ((descriptor = open(path.c_str(), flags)) < 0 && is_pipe && errno == ENXIO) watch.pause();
  }

  int create(const fs::path& where, int flags) const {
    const int created =
        open(where.c_str(), flags | O_RDWR | O_CLOEXEC, older_permissions.value_or(0666));
    // This undoes the umask. A file system without permissions may refuse, and that does no harm.
    if (created >= 0 && older_permissions) fchmod(created, *older_permissions);
    return created;
  }

  void open_nameless() {
    descriptor = create(target.parent_path() / ".", O_TMPFILE);
    if (descriptor >= 0) return;
    // NFS and FAT, among others, lack O_TMPFILE. There a file loses its name at once.
    const SignalsHeld held;
    const fs::path beside = hidden_name_beside(target);
    descriptor = create(beside, O_CREAT | O_EXCL);
    if (descriptor >= 0) unlink(beside.c_str());
  }

  /// A file that has lost its name cannot be given one again, so a copy takes its place.
  void copy_to_hidden() {
    const int copy = create(hidden, O_CREAT | O_EXCL);
    if (copy < 0) fail();
    off_t done = 0;
    ssize_t sent = 1;
    while (sent > 0) sent = sendfile(copy, descriptor, &done, 1 << 30);
    close(std::exchange(descriptor, copy));  // which leaves errno alone if it succeeds
    if (sent < 0) fail();
  }

  void close_file() {
    // A network file system may report a full disk only on closing.
    if (close(std::exchange(descriptor, -1)) != 0) fail();
  }

  void put_in_place() {
    const SignalsHeld held;
    hidden = hidden_name_beside(target);  // a link cannot replace a file, but a rename can
    if (linkat(AT_FDCWD, temporary.c_str(), AT_FDCWD, hidden.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      copy_to_hidden();
    }
    close_file();
    if (rename(hidden.c_str(), target.c_str()) != 0) fail();
    hidden.clear();
  }

  void store(std::string_view bytes) {
    watch.begin();
    while (!bytes.empty()) {
      if (temporary.empty() && descriptor >= 0) watch.await(descriptor, POLLOUT, bytes_written);
      const ssize_t written =
          ::write(descriptor, bytes.data(), std::min(bytes.size(), most_at_once));
      if (written >= 0) {
        bytes_written += static_cast<std::size_t>(written);
        bytes.remove_prefix(static_cast<std::size_t>(written));
      } else if (errno != EINTR && errno != EAGAIN) {
        fail();
      }
    }
  }
};

OutputFile::OutputFile(const fs::path& path, const Execution& execution)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.path = path;
  state.watch = PipeWatch(execution);
  state.name = path == "-" ? "standard output" : path.string();
  state.target = follow_links(path);
  struct stat older = {};
  bool is_direct = path == "-";
  if (path == "-") {
    state.descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    // Others share it, so it must stay blocking. A pipe that is ready takes this much at once.
    if (state.watch.has_listener()) state.most_at_once = PIPE_BUF;
  } else if (lstat(state.target.c_str(), &older) != 0) {
    if (errno == ENOENT && state.target.has_filename()) state.open_nameless();
  } else if (!S_ISREG(older.st_mode)) {
    is_direct = true;
    state.open_directly(S_ISFIFO(older.st_mode));
  } else if (access(state.target.c_str(), W_OK) == 0) {
    state.older_permissions = older.st_mode & 0777;
    state.open_nameless();
  }
  if (state.descriptor < 0) state.fail();
  // In the place of a standard stream that is closed, it would get what is printed there.
  if (state.descriptor <= STDERR_FILENO) {
    const int moved = fcntl(state.descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0) state.fail();
    close(std::exchange(state.descriptor, moved));
  }
  if (!is_direct) state.temporary = fmt::format("/proc/self/fd/{}", state.descriptor);
  const Compression compression = compression_named_by(path);
  if (compression != Compression::kPlain) state.packer.emplace(compression);
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
  State& state = *state_;
  if (!bytes.empty() && std::exchange(state.owes_line_end, false)) state.store("\n");
  state.packer ? state.store(state.packer->pack(bytes)) : state.store(bytes);
}

void OutputFile::commit() {
  State& state = *state_;
  if (state.committed) return;
  if (state.descriptor < 0) state.close_file();  // an earlier failure gave it up, so this fails too
  if (state.packer) state.store(state.packer->finish());
  state.temporary.empty() ? state.close_file() : state.put_in_place();
  state.committed = true;
}

bool OutputFile::replaces(const fs::path& other) const {
  return !state_->temporary.empty() && state_->reaches(other);
}

bool OutputFile::append_to(const fs::path& other) {
  State& state = *state_;
  if (!state.temporary.empty() || !state.reaches(other)) return false;
  std::ifstream file(other == "-" ? fs::path("/dev/stdin") : other, std::ios::binary);
  std::string head(kSignatureBytes, '\0');
  head.resize(static_cast<std::size_t>(file.read(head.data(), std::ssize(head)).gcount()));
  if (head.empty()) return true;
  if (compression_of(head) != Compression::kPlain || head.starts_with(kNpySignature)) return false;
  file.clear();
  state.owes_line_end = file.seekg(-1, std::ios::end).get() != '\n';
  return lseek(state.descriptor, 0, SEEK_END) >= 0;
}

void OutputFile::check_spares(const fs::path& other) const {
  if (!state_->reaches(other)) return;
  throw OptionError(
      fmt::format("the output, {}, is the same file as the input, {}; write to another",
                  state_->name, input_name(other)));
}

void OutputFile::check_spares(const OutputFile& other) const {
  const auto takes_in = [](const State& renamed, const State& direct) {
    struct stat file = {};
    return direct.temporary.empty() && fstat(direct.descriptor, &file) == 0 &&
           renamed.reaches(file);
  };
  const State& one = *state_;
  const State& two = *other.state_;
  std::error_code ignored;
  const bool same_name =
      one.target.filename() == two.target.filename() &&
      (one.target == two.target || fs::equivalent(fs::absolute(one.target).parent_path(),
                                                  fs::absolute(two.target).parent_path(), ignored));
  if ((same_name && one.target != "/dev/null") || takes_in(one, two) || takes_in(two, one)) {
    throw OptionError(fmt::format("two outputs would both go to {}; name another file", one.name));
  }
}

const fs::path& OutputFile::path() const { return state_->path; }

const fs::path& OutputFile::temporary_path() const { return state_->temporary; }

}  // namespace divgroup
