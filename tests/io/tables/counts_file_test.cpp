#include <fmt/format.h>

#include "divgroup/files.hpp"
#include "divgroup/limits.hpp"
#include "tests/io/reading.hpp"

namespace divgroup::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum TableFormat;

class CountsFile : public ReadingTest {
 protected:
  Vocabulary read(std::string_view text, TableFormat format = kAuto) {
    notes.clear();
    return read_counts(folder.write("counts", text), {.format = format}, execution);
  }

  Vocabulary read_columns(std::string_view text, const std::string& columns) {
    return read_counts(folder.write("counts", text), {.columns = columns}, execution);
  }

  std::string refusal(std::string_view text, TableFormat format = kAuto) {
    return error_of([&] { read(text, format); });
  }

  const Vocabulary expected = {word_list({"the", ",", "2024", ":"}), {1200, 35, 7, 0}};
};

TEST_F(CountsFile, EveryFormGivesTheSameVocabulary) {
  for (const char* text : {
           "the\t1200\n,\t35\n2024\t7\n:\t0\n",
           "the 1200\n, 35\n2024 7\n: 0\n",
           "the : 1200\n, : 35\n2024 : 7\n: : 0\n",
           "the: 1200\n,: 35\n2024: 7\n:: 0\n",
           "the,1200\n\",\",35\n2024,7\n:,0\n",
           "the,1200\n,,35\n2024,7\n:,0\n",
           "the, 1200\n\",\", 35\n2024, 7\n:, 0\n",
           "the;1200;;\n,;35;;\n;;;\n2024;7;;\n:;0;;\n",
           "\"the\",\"1,200.00\"\n\",\",\"35\"\n\"2024\",\"7\"\n\":\",\"0\"\n",
           "   1200 the\n     35 ,\n      7 2024\n      0 :\n",
           "1200\tthe\n35\t,\n7\t2024\n0\t:\n",
           "1200,the\n35,\",\"\n7,2024\n0,:\n",
           "1200: the\n35: ,\n7: 2024\n0: :\n",
           "the 1200 #fairseq:overwrite\n, 35\n2024 7\n: 0\n",
           "the\t1.2e+03\n,\t35.0\n2024\t7,00\n:\t0.0\n",
           "the\t1\u00a0200\n,\t+35\n2024\t7\n:\t0\n",
           "\xef\xbb\xbfthe\t1200\r\n,\t35\r\n2024\t7\r\n:\t0\r\n",
           "the\t1200\r,\t35\r2024\t7\r:\t0\r",
           "\n\nthe \t 1200  \n\n \t\n,\t35\t\n2024\t7\n:\t0",
           "the\t1000\n,\t35\n2024\t7\nthe\t200\n:\t0\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(read(text), expected);
    EXPECT_THAT(notes, IsEmpty());
  }
}

TEST_F(CountsFile, SkipsTitlesAndHeadersAndSaysSo) {
  for (const char* text : {
           "word\tcount\nthe\t1200\n,\t35\n2024\t7\n:\t0\n",
           "\tcount\nthe\t1200\n,\t35\n2024\t7\n:\t0\n",
           "Token Frequency\nthe 1200\n, 35\n2024 7\n: 0\n",
           "\"word\" \"n\"\n\"the\" 1200\n\",\" 35\n\"2024\" 7\n\":\" 0\n",
           "Wort;Häufigkeit\nthe;1200\n,;35\n2024;7\n:;0\n",
           "sep=;\nthe;1200\n,;35\n2024;7\n:;0\n",
           "Words of my corpus\nthe\t1200\n,\t35\n2024\t7\n:\t0\n",
           "Export 2024,\n,\nword,count\nthe,1200\n\",\",35\n2024,7\n:,0\n",
           ",0\nthe,1200\n\",\",35\n2024,7\n:,0\n",
           ",word,count\n0,the,1200\n1,\",\",35\n2,2024,7\n3,:,0\n",
           "count,word\n1200,the\n35,\",\"\n7,2024\n0,:\n",
           "0,1\nthe,1200\n\",\",35\n2024,7\n:,0\n",
           ",0,1\n0,the,1200\n1,\",\",35\n2,2024,7\n3,:,0\n",
           "_c0,_c1\nthe,1200\n\",\",35\n2024,7\n:,0\n",
           "\"\",\"x\"\n\"the\",1200\n\",\",35\n\"2024\",7\n\":\",0\n",
           "\"\",\"n\",word\n\"1\",1200,\"the\"\n\"2\",35,\",\"\n\"3\",7,\"2024\"\n\"4\",0,\":\"\n",
           "\"word\" \"n\"\n\"1\" \"the\" 1200\n\"2\" \",\" 35\n\"3\" \"2024\" 7\n\"4\" \":\" 0\n",
           "doc_count\tcount\tpos\tword\n1\t1200\tD\tthe\n5\t35\t\t,\n2\t7\tN\t2024\n0\t0\tP\t:\n",
           "token_id;token;frequency\n9;the;1200\n4;,;35\n6;2024;7\n8;:;0\n",
           "#Types: 4\n1\t1200\tthe\t\n2\t35\t,\t\n3\t7\t2024\t\n4\t0\t:\t\n",
           "word,count\nthe,1200\n\",\",35\nword,count\n2024,7\n:,0\n",
           "\t3\nthe\t1200\n,\t35\n2024\t7\n:\t0\n",
           "  3\nthe 1200\n, 35\n2024 7\n: 0\n",
           ",3\nthe,1200\n\",\",35\n\" \",9\n2024,7\n:,0\n",
           "      3 \n   1200 the\n     35 ,\n      7 2024\n      0 :\n",
       }) {
    SCOPED_TRACE(text);
    EXPECT_EQ(read(text), expected);
    EXPECT_THAT(notes, testing::Contains(mentions("skipped", "counts, line 1: ")));
  }
}

TEST_F(CountsFile, NamesAMalformedLineEvenIfItIsTheFirst) {
  for (const std::string line :
       {"the", "the\t", "12\t", "the\tmany", "the\t12x", "the\tn/a", "word\tNaN", "the\tinf",
        "the\t#VALUE!", "the\t-1", "the\t1.5", "the\t12,34", "a\tb\t12"}) {
    SCOPED_TRACE(line);
    EXPECT_THAT(refusal(line + "\nof\t5\nand\t4\n"), mentions("counts, line 1: "));
    EXPECT_THAT(refusal("of\t5\n\n" + line + "\nand\t4\n"), mentions("counts, line 3: "));
  }
}

TEST_F(CountsFile, CountsLinesAcrossBlocks) {
  std::string text;
  for (int word = 0; word < 60'000; ++word) text += fmt::format("{:080}\t{}\r\n", word, word % 7);
  EXPECT_EQ(read(text).size(), 60'000);
  EXPECT_THAT(refusal(text + "last\n"), mentions("line 60001: "));
}

TEST_F(CountsFile, AHeadersNamesChooseBetweenTwoColumnsOfNumbers) {
  const Vocabulary ids(word_list({"17", "3"}), {900, 80});
  for (const char* text : {"count,token_id\n900,17\n80,3\n", "token_id,count\n17,900\n3,80\n",
                           "freq id\n900 17\n80 3\n", "n\ttoken\n900\t17\n80\t3\n"}) {
    EXPECT_EQ(read(text), ids) << text;
  }
  EXPECT_EQ(read("0,1\n17,900\n").words(), word_list({"0", "17"}));
  EXPECT_THAT(refusal("0\t1\na\t900\n"), mentions("pandas", "tail -n +2", "--counts-format tab"));
  EXPECT_EQ(read("0\t1\na\t900\n", kTab).words(), word_list({"0", "a"}));
}

TEST_F(CountsFile, ColumnsAreChosenByNumberOrName) {
  const Vocabulary two(word_list({"a", "b c"}), {50, 7});
  EXPECT_EQ(read_columns("101\ta\t50\n102\tb c\t7\n", "2,3"), two);
  EXPECT_EQ(read_columns("a\t1990\t20\t1\nb c\t1990\t7\t1\na\t1991\t30\t2\n", "1,3"), two);
  EXPECT_EQ(read_columns("a 50 n\n\"b c\" 7 \"v\"\n", "1,2").counts()[1], 7U);
  EXPECT_EQ(read_columns("x,Anz,y\na,50,1\nb c,7,2\n", "x,Anz"), two);
  EXPECT_EQ(read_columns("x,Anz,y\na,50,1\nb c,7,2\n", "1,2"), two);
  EXPECT_EQ(read_columns("5 10\n3 20\n", "2,1"), Vocabulary(word_list({"10", "20"}), {5, 3}));
  for (const char* columns : {"1,4", "0,1", "x,z"}) {
    EXPECT_THAT(error_of([&] { read_columns("x,n,y\na,50,1\nb,7,2\n", columns); }),
                mentions("line 2", "x n y", "does not name", "`--columns 1,2`"));
  }
  for (const char* columns : {"1", "1,1", "1,2,3"}) {
    EXPECT_THROW(read_columns("a\t1\n", columns), OptionError);
  }
  EXPECT_THAT(error_of([&] { read_columns("a 5 n\nb 4 n\nroute 66 5 n\n", "1,2"); }),
              mentions("line 3"));
}

TEST_F(CountsFile, AStrayCellIsAnErrorWhereverItIs) {
  std::string rows;
  for (int word = 0; word < 2500; ++word) rows += fmt::format("w{},5\n", word);
  for (const char* line : {"c,3,5\n", "c,x,5\n"}) {
    EXPECT_THAT(refusal(rows + line), mentions("line 2501", "more than two columns"));
    EXPECT_THAT(refusal(line + rows), mentions("line 1", "more than two columns"));
  }
  EXPECT_EQ(read("hello,,5\nb,4\n").words(), word_list({"hello,", "b"}));
  EXPECT_EQ(read("10:30 : 5\nb : 4\n").words(), word_list({"10:30", "b"}));
}

TEST_F(CountsFile, TheWholeFileSettlesItsQuotes) {
  EXPECT_EQ(read("\"\\\"\",4\n\",\",3\n\"a\\\\,\",2\nc,9\n").words(),
            word_list({"\"", ",", "a\\,", "c"}));
  EXPECT_EQ(read("\"a\",4\nb,3\na,2\n"), Vocabulary(word_list({"a", "b"}), {6, 3}));
  std::string rows;
  for (int word = 0; word < 2500; ++word) rows += fmt::format("w{},5\n", word);
  EXPECT_EQ(read("\"a\",4\n" + rows + "\"b,3\n").words()[0], "\"a\"");
  EXPECT_THAT(refusal("\",\",4\n" + rows + "\"b,3\n"), mentions("line 2502", "does not close"));
}

TEST_F(CountsFile, AnEmptyShardIsSkipped) {
  const Vocabulary sum =
      add_counts_files({},
                       {folder.write("empty", ""), folder.write("rows", "b\t1\na\t2\n"),
                        folder.write("header", "word,count\n")},
                       {}, execution);
  EXPECT_EQ(sum, Vocabulary(word_list({"b", "a"}), {1, 2}));
  EXPECT_THAT(notes, ElementsAre(mentions("skipped", "empty"), mentions("skipped", "header")));
}

TEST_F(CountsFile, SharedColumnsSpareAPlainTable) {
  const auto wide = folder.write("wide", "7\ta\t2\n9\tb\t1\n");
  const auto plain = folder.write("plain", "b\t5\n");
  EXPECT_EQ(add_counts_files({}, {wide, plain}, {.columns = "2,3"}),
            Vocabulary(word_list({"b", "a"}), {6, 2}));
  EXPECT_THROW(add_counts_files({}, {plain}, {.columns = "2,3"}), InputError);
}

TEST_F(CountsFile, TwoReadingsNameTheFlagThatSettlesThem) {
  EXPECT_THAT(refusal("5 10\n3 20\n"),
              mentions("--counts-format space", "--counts-format count-first"));
  EXPECT_EQ(read("5 10\n3 20\n", kSpace), Vocabulary(word_list({"5", "3"}), {10, 20}));
  EXPECT_EQ(read("5 10\n3 20\n", kCountFirst), Vocabulary(word_list({"10", "20"}), {5, 3}));

  EXPECT_THAT(refusal("a 1,234\nb 2,345\n"), mentions("--counts-format comma"));
  EXPECT_THAT(refusal("1,the,12\n2,of,5\n"), mentions("columns", "--counts-format comma"));
  EXPECT_THAT(refusal("the,1,234\nof,5\nand,4\n"), mentions("line 1", "--counts-format comma"));
  EXPECT_THAT(refusal("1 the 12\n2 of 5\n"), mentions("--columns 2,3", "--counts-format space"));
  EXPECT_THAT(refusal("of 5\nnew york 3\n"), mentions("line 2", "--counts-format space"));
  EXPECT_EQ(read("of 5\nnew york 3\n", kSpace), Vocabulary(word_list({"of", "new york"}), {5, 3}));
}

TEST_F(CountsFile, TakesThousandsSeparatorsOnlyWithEvidence) {
  EXPECT_THAT(read("a\t1,234,567\nb\t1 234\nc\t1'234\nd\t1.234,0\n").counts(),
              ElementsAre(1234567, 1234, 1234, 1234));
  EXPECT_THAT(notes, IsEmpty());
  EXPECT_THAT(read("a;2.000\nb;1.234\nc;987\n").counts(), ElementsAre(2000, 1234, 987));
  EXPECT_THAT(refusal("a\t2.000\nb\t1.000\n"), mentions("line 1", "2000", "decimals"));
}

TEST_F(CountsFile, QuotesAreThoseOfCsvOnlyInCsv) {
  const WordList quoted = word_list({"\"", "a\"b", "c"});
  EXPECT_EQ(read("\"\"\"\",3\n\"a\"\"b\",2\n\"c\",9\n").words(), quoted);
  EXPECT_EQ(read("word\tn\n\"\"\"\"\t3\n\"a\"\"b\"\t2\nc\t9\n").words(), quoted);
  EXPECT_EQ(read("\",3\n\"c\",2\n").words(), word_list({"\"", "\"c\""}));
  EXPECT_EQ(read("a\t3\n\"c\"\t2\n").words(), word_list({"a", "\"c\""}));
}

TEST_F(CountsFile, LargeCountsAreExactUpToTheLimit) {
  EXPECT_THAT(read("a 4294967297\nb 9007194959773695\n").counts(),
              ElementsAre(4294967297, limits::kTotalCount - 4294967297));
  EXPECT_THAT(refusal("a 4294967297\nb 9007194959773696\n"), mentions("line 2", "limit"));
  EXPECT_THAT(refusal("a 1\nb 123456789012345678901234567890\n"), mentions("line 2", "limit"));
  EXPECT_THAT(refusal("a 1e300\n"), mentions("line 1", "limit"));
}

TEST_F(CountsFile, RefusesScoresAndIds) {
  EXPECT_THAT(refusal("<unk>\t0\n<s>\t0\n</s>\t0\n\r\t-2.9\n▁\t-3.3\n▁a\t-4\n"),
              mentions("SentencePiece", "divgroup count"));
  EXPECT_THAT(refusal("</s>: 0\n<unk>: 1\n\",\": 2\nthe: 3"), mentions("Marian", "divgroup count"));
  EXPECT_THAT(refusal("a: 2\nb: 0\nc: 1\n"), mentions("ids", "--counts-format"));
  EXPECT_THAT(read("a: 2\nb: 0\nc: 1\n", kColon).counts(), ElementsAre(2, 0, 1));
  EXPECT_THAT(refusal(R"({"a": 0, "b": 1})"), mentions("JSON", "divgroup count"));
  EXPECT_THAT(refusal("{\n\t\"a\": 0,\n\t\"b\": 1\n}\n"), mentions("JSON"));
  EXPECT_THAT(refusal("\xba\x16\x4f\x2f\x0c"), mentions("fastText", "divgroup count"));
}

TEST_F(CountsFile, ATotalIsNoWord) {
  const Vocabulary two(word_list({"a", "b"}), {5, 4});
  for (const char* text : {"a,5\nb,4\nTotal,9\n", "Total\t9\na\t5\nb\t4\n",
                           " 5 a\n 4 b\n 9 total\n", "word,n\n\"Grand Total\",9\na,5\nb,4\n"}) {
    EXPECT_EQ(read(text), two) << text;
  }
  EXPECT_EQ(read("a\t5\nTotal\t4\nTotal\t9\n"), Vocabulary(word_list({"a", "Total"}), {5, 4}));
  EXPECT_EQ(read("a\t5\nb\t4\nTotal\t3\n").size(), 3U);
  EXPECT_THAT(refusal("a\t5\nb\t4\nTotal\t30\n"), mentions("line 3", "--counts-format tab"));
  EXPECT_EQ(read("a\t5\nb\t4\nTotal\t30\n", kTab).total(), 39U);
}

TEST_F(CountsFile, WhatWeWriteIsNeverTakenForSomethingElse) {
  const WordList twelve = word_list({"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"});
  for (const Vocabulary& vocabulary :
       {Vocabulary(word_list({"Total", "a", "b"}), {9, 5, 4}),
        Vocabulary(word_list({"a", "b", "Total"}), {5, 4, 30}),
        Vocabulary(word_list({"0", "a"}), {1, 4}),
        Vocabulary(twelve, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11})}) {
    OutputFile file(folder / "ours");
    write_counts(vocabulary, file);
    file.commit();
    EXPECT_EQ(read_counts(folder / "ours"), vocabulary);
  }
}

TEST_F(CountsFile, MarksOfJoinedFilesAreDropped) {
  for (const char* text :
       {"\ufeffa\t1\n\ufeffa\t2\n", "a,1\n\ufeffa,2\n", "\ufeffword,n\na,1\n\ufeffword,n\na,2\n"}) {
    EXPECT_EQ(read(text), Vocabulary(word_list({"a"}), {3})) << text;
  }
}

TEST_F(CountsFile, TwoColumnsThatFitAreRefused) {
  for (const char* header : {"word\tdoc_count\tterm_frequency\n", "word\tcount\tfrequency\n"}) {
    const std::string text = header + std::string("a\t2\t40\nb\t9\t11\n");
    EXPECT_THAT(refusal(text), mentions("`--columns 1,3`"));
    EXPECT_THAT(read_columns(text, "1,3").counts(), ElementsAre(40, 11));
  }
  EXPECT_THAT(read("word,count,frequency\na,3,0.75\nb,1,0.25\n").counts(), ElementsAre(3, 1));
  EXPECT_THAT(refusal("word,group\na,3\nb,1\n"), mentions("`--columns 1,2`"));
}

TEST_F(CountsFile, RefusesAFileWithoutRows) {
  for (const char* text : {"", "\n \n", "\xef\xbb\xbf"}) {
    EXPECT_THAT(refusal(text), mentions("counts: it holds no words"));
  }
  EXPECT_THAT(refusal("word\tcount\n"), mentions("holds no words"));
}

TEST_F(CountsFile, RefusesAWordOrALinePastTheLimit) {
  const std::string longest(limits::kWordBytes, 'a');
  EXPECT_EQ(read(longest + "\t1\n").words()[0], longest);
  EXPECT_THAT(refusal("a\t2\n" + longest + "a\t1\n"), mentions("line 2", "limit"));
  EXPECT_THAT(refusal("a\t2\n" + std::string(5 * limits::kWordBytes, 'a')),
              mentions("line 2", "limit"));
}

TEST_F(CountsFile, MessagesEscapeWhatIsNotPrintable) {
  EXPECT_THAT(refusal("a\t1\né\x1b\xff\n"), mentions("\"é\\x1b\\xff\""));
}

TEST_F(CountsFile, CanBeCancelled) {
  execution.on_progress = [](const Progress&) { return false; };
  EXPECT_THROW(read("a\t1\n"), Cancelled);
}

}  // namespace
}  // namespace divgroup::test
