#include "io/stream/bus_guard.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <optional>
#include <utility>

namespace divgroup {
namespace {

/// A handler may take this lock: its holder has signals blocked, and reads no map.
class BusLock {
 public:
  BusLock() { take(); }
  BusLock(const BusLock&) = delete;
  BusLock& operator=(const BusLock&) = delete;
  ~BusLock() { release(); }

  static void take() {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    while (taken_.test_and_set(std::memory_order_acquire)) syscall(SYS_sched_yield);
    holders_mask_ = before;
  }

  static void release() {
    const sigset_t before = holders_mask_;
    taken_.clear(std::memory_order_release);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

 private:
  static inline std::atomic_flag taken_;
  static inline sigset_t holders_mask_;
};

/// A child must not inherit the lock from a thread that it does not have.
[[maybe_unused]] const int kBusLockHeldInFork =
    pthread_atfork(BusLock::take, BusLock::release, BusLock::release);

}  // namespace

/// Each handler that this one displaces has a *slot*, with an entry point that chains to it. So one
/// that came later, and chains back to an earlier entry point, makes no circle.
///
/// All of it is under the BusLock, and none has a destructor to run at exit.
struct BusHandler {
  using Action = struct sigaction;
  static constexpr std::size_t kSlots = 8;

  static inline BusGuard* guards = nullptr;
  static inline std::size_t count = 0;
  static inline std::array<Action, kSlots> displaced;
  static inline std::size_t slots = 0;

  template <std::size_t kSlot>
  static void enter(int signal, siginfo_t* info, void* context) {
    handle(kSlot, signal, info, context);
  }

  static constexpr std::array<void (*)(int, siginfo_t*, void*), kSlots> kEntries = {
      enter<0>, enter<1>, enter<2>, enter<3>, enter<4>, enter<5>, enter<6>, enter<7>};

  /// kSlots for a handler that is not this one.
  static std::size_t slot_of(const Action& action) {
    return std::ranges::find(kEntries, action.sa_sigaction) - kEntries.begin();
  }

  static Action current() {
    Action action = {};
    sigaction(SIGBUS, nullptr, &action);
    return action;
  }

  static void install() {
    const Action found = current();
    if (slot_of(found) < kSlots) return;
    std::size_t slot = 0;
    while (slot < slots && displaced[slot].sa_handler != found.sa_handler) ++slot;
    if (slot == kSlots) return;
    slots = std::max(slots, slot + 1);
    displaced[slot] = found;
    Action own = {};
    own.sa_sigaction = kEntries[slot];
    own.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    sigaction(SIGBUS, &own, nullptr);
  }

  static void uninstall() {
    if (const std::size_t slot = slot_of(current()); slot < kSlots)
      sigaction(SIGBUS, &displaced[slot], nullptr);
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

  static void handle(std::size_t slot, int signal, siginfo_t* info, void* context) {
    const int error = errno;
    const bool is_fault = info->si_code > 0;  // not sent by kill() or raise()
    std::optional<Action> next;
    if (const BusLock lock; !is_fault || !mend(info->si_addr)) next = displaced[slot];
    errno = error;
    if (!next || (next->sa_handler == SIG_IGN && !is_fault)) return;
    const bool is_fatal = next->sa_handler == SIG_DFL || next->sa_handler == SIG_IGN;
    if (is_fatal || (next->sa_flags & SA_RESETHAND) != 0) std::signal(signal, SIG_DFL);
    if (is_fatal) {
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
  if (BusHandler::slot_of(BusHandler::current()) < BusHandler::kSlots) return;
  const BusLock lock;
  BusHandler::install();
}

}  // namespace divgroup
