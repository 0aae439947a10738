#include "io/stream/bus_guard.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdint>
#include <optional>
#include <utility>

namespace divgroup {
namespace {

/// A handler may take this lock: its holder has the signal blocked, and reads no map.
class BusLock {
 public:
  BusLock() {
    sigset_t bus;
    sigemptyset(&bus);
    sigaddset(&bus, SIGBUS);
    pthread_sigmask(SIG_BLOCK, &bus, &mask_);
    while (taken_.test_and_set(std::memory_order_acquire)) syscall(SYS_sched_yield);
  }
  BusLock(const BusLock&) = delete;
  BusLock& operator=(const BusLock&) = delete;
  ~BusLock() {
    taken_.clear(std::memory_order_release);
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

 private:
  static inline std::atomic_flag taken_;
  sigset_t mask_ = {};
};

}  // namespace

/// All of it is under the BusLock, and none has a destructor to run at exit.
struct BusHandler {
  using Action = struct sigaction;

  static inline BusGuard* guards = nullptr;
  static inline std::size_t count = 0;

  static inline std::optional<Action> first;      // what the process had before this handler
  static inline std::optional<Action> late;       // what displaced this one, and may chain to it
  static inline std::optional<void*> given_late;  // the last address that went to that one

  static bool is_own(const Action& action) { return action.sa_sigaction == handle; }

  static Action current() {
    Action action = {};
    sigaction(SIGBUS, nullptr, &action);
    return action;
  }

  static void install() {
    const Action found = current();
    if (is_own(found)) return;
    (first ? late : first) = found;
    given_late.reset();
    Action own = {};
    own.sa_sigaction = handle;
    own.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    sigaction(SIGBUS, &own, nullptr);
  }

  /// It stays if another handler may chain to it.
  static void uninstall() {
    if (!first || late || !is_own(current())) return;
    sigaction(SIGBUS, &*first, nullptr);
    first.reset();
  }

  static bool mend(const void* address) {
    for (BusGuard* guard = guards; guard != nullptr; guard = guard->next_) {
      const auto start = reinterpret_cast<std::uintptr_t>(guard->start_);
      if (reinterpret_cast<std::uintptr_t>(address) - start >= guard->bytes_) continue;
      guard->tripped_ = true;
      // The bare system call, as a wrapper of mmap() need not be safe in a handler.
      return syscall(SYS_mmap, start, guard->bytes_, long{PROT_READ},
                     long{MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED}, -1L, 0L) != -1;
    }
    return false;
  }

  /// A signal that the late handler sends back, or leaves unmended, goes on to the first.
  static Action next_for(const siginfo_t& info, bool is_fault) {
    const bool returned = given_late && (!is_fault || *given_late == info.si_addr);
    if (!late || returned) return first.value_or(Action{});
    given_late = info.si_addr;
    return *late;
  }

  static void handle(int signal, siginfo_t* info, void* context) {
    const int error = errno;
    const bool is_fault = info->si_code > 0;  // not sent by kill() or raise()
    std::optional<Action> next;
    if (const BusLock lock; !is_fault || !mend(info->si_addr)) next = next_for(*info, is_fault);
    errno = error;
    if (!next || (next->sa_handler == SIG_IGN && !is_fault)) return;
    if (next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN) {
      std::signal(signal, SIG_DFL);
      std::raise(signal);
    } else if ((next->sa_flags & SA_SIGINFO) != 0) {
      next->sa_sigaction(signal, info, context);
    } else {
      next->sa_handler(signal);
    }
  }
};

BusGuard::BusGuard(const void* start, std::size_t bytes) : start_(start), bytes_(bytes) {
  const BusLock lock;
  next_ = std::exchange(BusHandler::guards, this);
  if (next_ != nullptr) next_->previous_ = this;
  ++BusHandler::count;
  BusHandler::install();
}

BusGuard::~BusGuard() {
  const BusLock lock;
  (previous_ != nullptr ? previous_->next_ : BusHandler::guards) = next_;
  if (next_ != nullptr) next_->previous_ = previous_;
  if (--BusHandler::count == 0) BusHandler::uninstall();
}

std::size_t BusGuard::count() {
  const BusLock lock;
  return BusHandler::count;
}

void BusGuard::renew() {
  if (BusHandler::is_own(BusHandler::current())) return;
  const BusLock lock;
  BusHandler::install();
}

}  // namespace divgroup
