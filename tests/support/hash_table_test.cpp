#include "support/hash_table.hpp"

#include <gtest/gtest.h>

#include <set>
#include <vector>

#include "support/random.hpp"

namespace divgroup::test {
namespace {

/// Its few hashes lie at the end of any table, so keys collide and wrap around.
struct CollidingSlot {
  std::uint64_t key = 0;

  [[nodiscard]] bool is_free() const { return key == 0; }
  [[nodiscard]] std::uint64_t hash() const { return ~(key % 7); }
};

TEST(HashTable, HoldsWhatAnOrderedSetDoes) {
  Random random(1);
  HashTable<CollidingSlot, 75> table(0);
  std::set<std::uint64_t> plain;
  for (std::size_t size = 0; size < 70; ++size) {
    std::vector<CollidingSlot> batch(size);
    for (CollidingSlot& one : batch) one.key = 1 + random.below(500);
    std::size_t next = 0;
    look_up_all(
        size, [&](std::size_t i) { return table.prefetch(batch[i].hash()); },
        [&](std::size_t i, std::uint64_t hash) {
          EXPECT_EQ(i, next++);
          CollidingSlot& slot =
              table.find(hash, [&](CollidingSlot other) { return other.key == batch[i].key; });
          EXPECT_EQ(slot.is_free(), plain.insert(batch[i].key).second);
          if (slot.is_free()) table.put(slot, batch[i]);
        });
    ASSERT_EQ(next, size);
    ASSERT_EQ(table.size(), plain.size());
    ASSERT_LE(4 * table.size(), 3 * table.slots().size());
  }
}

}  // namespace
}  // namespace divgroup::test
