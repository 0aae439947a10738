#include "divgroup/metaphone.hpp"

#include <gmock/gmock.h>

#include "tests/support/refusal.hpp"
#include "tests/support/words.hpp"

namespace divgroup::test {
namespace {

// A word for each rule, with the code that jellyfish 1.2.1 gives it.
TEST(Metaphone, FollowsEveryRule) {
  const std::vector<std::pair<std::string, std::string>> cases = {{"knight", "NT"},
                                                                  {"Gnome", "NM"},
                                                                  {"pneumatic", "NMTK"},
                                                                  {"wrong", "RNK"},
                                                                  {"Aeon", "EN"},
                                                                  {"aérien", "ARN"},
                                                                  {"Xavier", "SFR"},
                                                                  {"xiao", "X"},
                                                                  {"whale", "WL"},
                                                                  {"thumb", "0M"},
                                                                  {"numbers", "NMBRS"},
                                                                  {"lamb-chop", "LMBXP"},
                                                                  {"accident", "AKSTNT"},
                                                                  {"special", "SPXL"},
                                                                  {"church", "XRX"},
                                                                  {"science", "SSNS"},
                                                                  {"ocean", "OSN"},
                                                                  {"back", "BK"},
                                                                  {"edge", "EJ"},
                                                                  {"dog", "TK"},
                                                                  {"ghost", "KHST"},
                                                                  {"night", "NT"},
                                                                  {"high", "HKH"},
                                                                  {"laugh", "LKH"},
                                                                  {"sign", "S"},
                                                                  {"signed", "SKNT"},
                                                                  {"giant", "JNT"},
                                                                  {"ahead", "AHT"},
                                                                  {"oh", "O"},
                                                                  {"phone", "FN"},
                                                                  {"queen", "KN"},
                                                                  {"shoe", "X"},
                                                                  {"mansion", "MNXN"},
                                                                  {"nation", "NXN"},
                                                                  {"match", "MX"},
                                                                  {"think", "0NK"},
                                                                  {"vivid", "FFT"},
                                                                  {"away", "AW"},
                                                                  {"yes", "YS"},
                                                                  {"day", "T"},
                                                                  {"box", "BKS"},
                                                                  {"zoo", "S"},
                                                                  {"bubble", "BBL"},
                                                                  {"Straße", "STRS"},
                                                                  {"ﬁsh", "FX"},
                                                                  {"über", "UBR"},
                                                                  {"naïve", "NF"},
                                                                  {"don't", "TNT"},
                                                                  {"1984", ""},
                                                                  {"привет", ""},
                                                                  {"中文", ""},
                                                                  {"l'été", "LT"},
                                                                  {"new  york ", "N YRK "},
                                                                  {"", ""}};
  for (const auto& [word, code] : cases) EXPECT_EQ(metaphone(word), code) << word;
}

TEST(Metaphone, SoundsTheAsciiLettersOfAWordThatIsNotUtf8) {
  EXPECT_EQ(metaphone("caf\xe9s"), "KFS");
}

TEST(Metaphone, StackedMarksSoundAsOneDoes) {
  std::string marks;
  for (int pair = 0; pair < 200'000; ++pair) marks += "\u0301\u0316";
  EXPECT_EQ(metaphone("s" + marks + "hip"), "SHP");
  EXPECT_EQ(metaphone("s\u0301hip"), "SHP");
}

TEST(Metaphone, TakesTheLongestDecomposition) { EXPECT_EQ(metaphone("t\ufdfat"), "T T"); }

TEST(MetaphoneSizes, FollowTheOrderOfFirstAppearance) {
  EXPECT_THAT(metaphone_sizes(word_list({"night", ",", "cat", "knight", "kit", ".", "cot"})),
              testing::ElementsAre(2, 1, 3, 1));
}

TEST(MetaphoneSizes, AskForTheNumberOfGroupsWhenMostWordsHaveNoCode) {
  EXPECT_REFUSED(metaphone_sizes(word_list({"да", "нет", "ok"})), "GroupOptions::groups");
}

}  // namespace
}  // namespace divgroup::test
