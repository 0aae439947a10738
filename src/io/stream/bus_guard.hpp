#pragma once

#include <atomic>
#include <cstddef>

namespace divgroup {

/// Reading a mapped page that its file no longer has raises SIGBUS, which would end the process.
/// While a guard lives, such a read of its map turns the whole map to zeros instead. Any other
/// SIGBUS goes to the handler that the process had.
class BusGuard {
 public:
  /// The map must be whole pages, and outlive this.
  BusGuard(const void* start, std::size_t bytes);
  BusGuard(const BusGuard&) = delete;
  BusGuard& operator=(const BusGuard&) = delete;
  ~BusGuard();

  [[nodiscard]] bool tripped() const { return tripped_; }

  /// How many guards there are.
  static std::size_t count();

  /// Goes in front of a handler that was installed since, such as Python's faulthandler. A guard
  /// must be alive.
  static void renew();

 private:
  friend struct BusHandler;

  const void* start_;
  std::size_t bytes_;
  std::atomic<bool> tripped_ = false;
  BusGuard* previous_ = nullptr;
  BusGuard* next_ = nullptr;
};

}  // namespace divgroup
