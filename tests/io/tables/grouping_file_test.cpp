#include <fmt/format.h>

#include "divgroup/files.hpp"
#include "tests/io/reading.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class GroupingFile : public ReadingTest {
 protected:
  Grouping read(std::string_view text, TableFormat format = TableFormat::kAuto) {
    notes.clear();
    return read_grouping(folder.write("groups", text), {.format = format}, execution);
  }

  std::string refusal(std::string_view text) {
    return error_of([&] { read(text); });
  }
};

TEST_F(GroupingFile, DenseIdsStayAsTheyAre) {
  for (const char* text : {"a\t2\n:\t0\nb\t1\n", "a : 2\n: : 0\nb : 1\n", "a,2\r\n:,0\r\nb,1",
                           "2 a\n0 :\n1 b\n", "a\t2\n:\t0\na\t2.0\nb\t1\n"}) {
    SCOPED_TRACE(text);
    EXPECT_EQ(read(text), Grouping(word_list({"a", ":", "b"}), {2, 0, 1}));
    EXPECT_THAT(notes, IsEmpty());
  }
}

TEST_F(GroupingFile, IdsFromOneOrWithGapsStayToo) {
  EXPECT_THAT(read("a : 2\nb : 1\nc : 2\n").group_of(), ElementsAre(2, 1, 2));
  EXPECT_THAT(read("a\t0\nb\t10\nc\t9\n").group_of(), ElementsAre(0, 10, 9));
  EXPECT_EQ(read("a\t0\nb\t10\nc\t9\n").groups(), 11U);
}

TEST_F(GroupingFile, CountsDoNotPassAsGroups) {
  for (const char* text : {"a\t70\nb\t300\nc\t41\n", "a\t4\nb\t2\nc\t1\nd\t1\n"}) {
    EXPECT_THAT(refusal(text), mentions("counts", "--grouping-format tab"));
    EXPECT_EQ(read(text, TableFormat::kTab).per_word(), 1U);
  }
  EXPECT_THAT(refusal("word,count\na,0\nb,1\n"), mentions("--columns 1,2"));
  const char* both = "a\t0\t250\nb\t1\t30\nc\t1\t4\n";
  EXPECT_THAT(refusal(both), mentions("`--columns 1,2`"));
  EXPECT_THAT(read_grouping(folder.write("both", both), {.columns = "1,2"}).group_of(),
              ElementsAre(0, 1, 1));
}

TEST_F(GroupingFile, SeveralGroupsAWordAreReadInAnyForm) {
  const Grouping expected(word_list({"a", "b"}), {0, 2, 1, 0}, 2);
  for (const char* text :
       {"a\t0\t2\nb\t1\t0\n", "a,0,2\r\nb,1,0\r\n", "\"a\";\"0\";\"2\"\n\"b\";\"1\";\"0\"\n",
        "word,group_1,group_2\na,0,2\nb,1,0\n", ",0,1\na,0,2\nb,1,0\n"}) {
    EXPECT_EQ(read(text), expected) << text;
  }
  EXPECT_EQ(
      read_grouping(folder.write("wide", "x,y,z,n\na,0,2,9\nb,1,0,7\n"), {.columns = "x,2-3"}),
      expected);
}

TEST_F(GroupingFile, LabelsAreNumberedAsTheyAppear) {
  const Grouping expected(word_list({"word", "the", "cat"}), {0, 1, 0});
  EXPECT_EQ(read("word\tNOUN\nthe\tDET\ncat\tNOUN\n"), expected);
  EXPECT_THAT(notes, ElementsAre(mentions("labels", "0 to 1")));
  EXPECT_EQ(read("word,label\nword,g7\nthe,g2\ncat,g7\n"), expected);
  EXPECT_EQ(read("word : c1\nthe : c0\ncat : c1\n"), expected);
}

TEST_F(GroupingFile, PathsOfBitsThatDifferInLeadingZerosAreDifferentGroups) {
  EXPECT_THAT(read("a\t01\nb\t001\nc\t1\nd\t01\n").group_of(), ElementsAre(0, 1, 2, 0));
  EXPECT_THAT(read("a\t02\nb\t00\nc\t01\n").group_of(), ElementsAre(2, 0, 1));
}

TEST_F(GroupingFile, TheWholeFileSettlesWhetherDigitsAreLabels) {
  std::string text;
  for (const char* path : {"000", "001", "01", "10", "110", "111", "1111111111111111111111"}) {
    for (int word = 0; word < 1100; ++word) text += fmt::format("{}w{}\t{}\n", path, word, path);
  }
  EXPECT_EQ(read(text).groups(), 7U);
  EXPECT_THAT(read("a\t7\nb\t007\nc\t2\n").group_of(), ElementsAre(0, 1, 2));
  EXPECT_THAT(read("a\t10\nb\t07\n").group_of(), ElementsAre(10, 7));
}

TEST_F(GroupingFile, MinusOneTakesTheNextFreeId) {
  EXPECT_THAT(read("a,-1\nb,1\nc,-1\nd,-1\ne,0\n").group_of(), ElementsAre(2, 1, 2, 2, 0));
  EXPECT_THAT(notes, ElementsAre(mentions("-1 became 2")));
}

TEST_F(GroupingFile, AHeaderOrTheOptionChoosesColumns) {
  const Grouping expected(word_list({"17", "b"}), {0, 1});
  EXPECT_EQ(read("label,word\nNOUN,17\nDET,b\n"), expected);
  EXPECT_EQ(read("id,count,cluster,token\n5,9,0,17\n2,3,1,b\n"), expected);
  const char* paths = "0\t17\t9\n01\tb\t3\n01\tb\t2\n";
  EXPECT_THAT(refusal(paths), mentions("line 1", "--columns"));
  EXPECT_EQ(read_grouping(folder.write("paths", paths), {.columns = "2,1"}), expected);
}

TEST_F(GroupingFile, AMistakeAmongNumbersIsNoLabel) {
  EXPECT_THAT(refusal("a\t0\nb\t1x\nc\t1\n"), mentions("groups, line 2", "\"1x\""));
  EXPECT_THAT(refusal("a\tNaN\nb\t0\n"), mentions("line 1", "\"NaN\""));
  EXPECT_THAT(refusal("a\t0\nb\t-2\n"), mentions("line 2", "\"-2\""));
  EXPECT_THAT(refusal("a\t0\nb\t99999999999999999999\n"), mentions("line 2", "too large"));
}

TEST_F(GroupingFile, AWordInTwoGroupsIsAnError) {
  EXPECT_THAT(refusal("a\t0\nb\t1\na\t1\n"), mentions("groups, line 3", "\"a\""));
}

TEST_F(GroupingFile, TwoReadingsNameItsOwnFlag) {
  EXPECT_THAT(refusal("7 0\n8 1\n"), mentions("--grouping-format space"));
  EXPECT_EQ(read("7 0\n8 1\n", TableFormat::kSpace).words(), word_list({"7", "8"}));
}

TEST_F(GroupingFile, RefusesWhatHoldsNoGrouping) {
  EXPECT_THAT(refusal(""), mentions("no words"));
  EXPECT_THAT(refusal("word\tgroup\n"), mentions("no words"));
  EXPECT_THAT(refusal("a corpus is given\nby mistake here\n"), mentions("line 1"));
}

}  // namespace
}  // namespace divgroup::test
