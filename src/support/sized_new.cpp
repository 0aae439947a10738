#include "support/out_of_memory.hpp"

// The linker's --wrap sends the shared library's own calls of operator new here, so that any of its
// containers says how much it asked for. The rest of the process is not touched.
namespace divgroup {

void* real_new(std::size_t bytes) asm("__real__Znwm");
void* real_new_array(std::size_t bytes) asm("__real__Znam");
void* real_new_aligned(std::size_t bytes, std::align_val_t) asm("__real__ZnwmSt11align_val_t");

// NOLINTBEGIN(misc-use-internal-linkage): the linker finds them by these names.
void* sized_new(std::size_t bytes) asm("__wrap__Znwm");
void* sized_new_array(std::size_t bytes) asm("__wrap__Znam");
void* sized_new_aligned(std::size_t bytes,
                        std::align_val_t alignment) asm("__wrap__ZnwmSt11align_val_t");
// NOLINTEND(misc-use-internal-linkage)

namespace {

template <class Allocate, class... More>
void* allocate_or_say_size(Allocate allocate, std::size_t bytes, More... more) {
  try {
    return allocate(bytes, more...);
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(bytes);
  }
}

}  // namespace

void* sized_new(std::size_t bytes) { return allocate_or_say_size(real_new, bytes); }

void* sized_new_array(std::size_t bytes) { return allocate_or_say_size(real_new_array, bytes); }

void* sized_new_aligned(std::size_t bytes, std::align_val_t alignment) {
  return allocate_or_say_size(real_new_aligned, bytes, alignment);
}

}  // namespace divgroup
