#include "divgroup/vectors.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;

Vectors two_rows() { return {std::vector<float>{3, -4, 0, 0.5, 1, 2}, 3}; }

TEST(Vectors, HoldTheUnitVectorIn30FractionalBits) {
  EXPECT_THAT(two_rows().direction(0), ElementsAre(644245094, -858993459, 0));
  EXPECT_EQ(two_rows().length(0), 5);
}

TEST(Vectors, AreTheSameFromEveryTypeAndLayout) {
  const std::vector<double> transposed = {3, 0.5, -4, 1, 0, 2};
  EXPECT_EQ(Vectors({transposed.data(), NumberType::kFloat64, 2, 3, 1, 2}), two_rows());
  const std::vector<float> backwards = {2, 9, 1, 9, 0.5, 9, 0, 9, -4, 9, 3};
  EXPECT_EQ(Vectors({&backwards.back(), NumberType::kFloat32, 2, 3, -6, -2}), two_rows());
  const std::vector<std::uint16_t> halves = {0x4200, 0xc400, 0, 0x3800, 0x3c00, 0x4000};
  EXPECT_EQ(Vectors({halves.data(), NumberType::kFloat16, 2, 3, 3}), two_rows());
  const std::vector<std::uint16_t> brain = {0x4040, 0xc080, 0, 0x3f00, 0x3f80, 0x4000};
  EXPECT_EQ(Vectors({brain.data(), NumberType::kBfloat16, 2, 3, 3}), two_rows());
}

TEST(Vectors, KeepTheDirectionOfTinyAndHugeRows) {
  for (const int exponent : {-1072, -600, 600, 1020}) {
    const std::vector<double> row = {std::ldexp(3, exponent), std::ldexp(-4, exponent), 0};
    EXPECT_THAT(Vectors({row.data(), NumberType::kFloat64, 1, 3, 3}).direction(0),
                ElementsAre(644245094, -858993459, 0))
        << exponent;
  }
  const std::vector<std::uint16_t> subnormal = {3, 0x8004};
  EXPECT_EQ(Vectors({subnormal.data(), NumberType::kFloat16, 1, 2, 2}).length(0),
            std::ldexp(5, -24));
}

TEST(Vectors, RefuseWhatIsNotFiniteAndStayUnchanged) {
  Vectors vectors = two_rows();
  for (const float bad :
       {std::numeric_limits<float>::quiet_NaN(), -std::numeric_limits<float>::infinity()}) {
    const std::vector<float> rows = {1, 1, 1, 1, bad, 1};
    EXPECT_REFUSED(vectors.append({rows.data(), NumberType::kFloat32, 2, 3, 3}), "row 3");
  }
  const std::vector<std::uint16_t> infinite_half = {0, 0x7c00, 0};
  EXPECT_REFUSED(vectors.append({infinite_half.data(), NumberType::kFloat16, 1, 3, 3}),
                 "NaN or infinity");
  EXPECT_EQ(vectors, two_rows());
}

TEST(Vectors, RefuseSizesPastTheLimitsBeforeAllocating) {
  const float one = 1;
  EXPECT_REFUSED(Vectors(0), "0 dimensions");
  EXPECT_REFUSED(Vectors(65'537), "1 to 65536");
  EXPECT_REFUSED(Vectors({&one, NumberType::kFloat32, 1'000'000'000'000, 1, 0}), "pass the limit");
  EXPECT_REFUSED(Vectors(std::vector<float>(5), 2), "5 values do not make rows of 2");
}

TEST(Vectors, JoinAVocabularyByWord) {
  const Vectors joined =
      vectors_for(word_list({"b", "new", "a"}), {word_list({"a", "b"}), two_rows()});
  EXPECT_EQ(joined, Vectors(std::vector<float>{0.5, 1, 2, 0, 0, 0, 3, -4, 0}, 3));
  EXPECT_TRUE(joined.is_missing(1));
}

TEST(Vectors, WithNumberedRowsJoinOnlyWordsThatAreMostlyNumbers) {
  const WordVectors numbered = {WordList::numerals(2), two_rows()};
  EXPECT_EQ(vectors_for(word_list({"1", "</s>"}), numbered),
            Vectors(std::vector<float>{0.5, 1, 2, 0, 0, 0}, 3));
  const WordList prose = word_list({"the", "1", "of"});
  EXPECT_REFUSED(vectors_for(prose, numbered), "VectorsFileOptions::words");
  EXPECT_NO_THROW(
      vectors_for(prose, {word_list({"0", "1"}), numbered.vectors}));  // someone chose these names
}

}  // namespace
}  // namespace divgroup::test
