#include "divgroup/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include "divgroup/error.hpp"
#include "divgroup/files.hpp"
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

}  // namespace

struct OutputFile::State {
  fs::path path;
  std::string name;
  fs::path target;
  fs::path temporary;
  int descriptor = -1;
  bool committed = false;
  PipeWatch watch;
  std::size_t most_at_once = SIZE_MAX;
  std::uint64_t bytes_written = 0;

  ~State() { discard(); }

  void discard() {
    if (descriptor >= 0) close(std::exchange(descriptor, -1));
    if (!committed && !temporary.empty()) unlink(temporary.c_str());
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

  void open_directly(bool is_pipe) {
    // Appending keeps what a shell's `>>` already holds behind /dev/stdout.
    const int flags =
        O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | (watch.has_listener() ? O_NONBLOCK : 0);
    while ((descriptor = open(path.c_str(), flags)) < 0 && is_pipe && errno == ENXIO) watch.pause();
  }

  void open_temporary(mode_t mode) {
    std::random_device random;
    fs::path beside =
        target.parent_path() / fmt::format(".divgroup-{:08x}{:08x}", random(), random());
    descriptor = open(beside.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor >= 0) temporary = std::move(beside);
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
  if (path == "-") {
    state.descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    // Others share it, so it must stay blocking. A pipe that is ready takes this much at once.
    if (state.watch.has_listener()) state.most_at_once = PIPE_BUF;
  } else if (lstat(state.target.c_str(), &older) != 0) {
    if (errno == ENOENT && state.target.has_filename()) state.open_temporary(0666);
  } else if (!S_ISREG(older.st_mode)) {
    state.open_directly(S_ISFIFO(older.st_mode));
  } else if (access(state.target.c_str(), W_OK) == 0) {
    const mode_t permissions = older.st_mode & 0777;
    state.open_temporary(permissions);
    // This undoes the umask. A file system without permissions may refuse, and that does no harm.
    if (state.descriptor >= 0) fchmod(state.descriptor, permissions);
  }
  if (state.descriptor < 0) state.fail();
  // In the place of a standard stream that is closed, it would get what is printed there.
  if (state.descriptor <= STDERR_FILENO) {
    const int moved = fcntl(state.descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved < 0) state.fail();
    close(std::exchange(state.descriptor, moved));
  }
}

OutputFile::~OutputFile() = default;

void OutputFile::write(std::string_view bytes) {
  State& state = *state_;
  state.watch.begin();
  while (!bytes.empty()) {
    if (state.temporary.empty() && state.descriptor >= 0) {
      state.watch.await(state.descriptor, POLLOUT, state.bytes_written);
    }
    const ssize_t written =
        ::write(state.descriptor, bytes.data(), std::min(bytes.size(), state.most_at_once));
    if (written >= 0) {
      state.bytes_written += static_cast<std::size_t>(written);
      bytes.remove_prefix(static_cast<std::size_t>(written));
    } else if (errno != EINTR && errno != EAGAIN) {
      state.fail();
    }
  }
}

void OutputFile::commit() {
  State& state = *state_;
  if (state.committed) return;
  // A network file system may report a full disk only on closing.
  if (close(std::exchange(state.descriptor, -1)) != 0) state.fail();
  if (!state.temporary.empty() && rename(state.temporary.c_str(), state.target.c_str()) != 0) {
    state.fail();
  }
  state.committed = true;
}

void OutputFile::check_spares(const fs::path& other) const {
  struct stat file = {};
  const int failed = other == "-" ? fstat(STDIN_FILENO, &file) : stat(other.c_str(), &file);
  if (failed != 0 || !state_->reaches(file)) return;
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
