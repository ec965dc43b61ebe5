#include "test/unit/files_fixture.h"

#include <cmath>
#include <random>

namespace tl::files {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using Rows = FilesTest;

TEST_F(Rows, EveryWayOfSavingACsvGivesTheCleanAnswer) {
  for (const char* variant : {
           "from,to,Cost\nA,B,1.5\nB,C,-2\n",
           "\uFEFFfrom,to,Cost\r\nA,B,1.5\r\nB,C,-2",
           "from,to,Cost\rA,B,1.5\rB,C,-2\r",
           "\nfrom,to,Cost\n\nA,B,1.5\n,,\n  \nB,C,-2\n\n",
           "Fares,,\nExported,today\n\nfrom,to,Cost\nA,B,1.5\nB,C,-2\n",
           " COST , To,From \n1.5, B ,A\n-2,C,B\n",
           "note,from,to,Cost\n\"one, two\nthree\",A,B,1.5\n5\" pipe,B,C,-2\n",
           "\"from\",\"to\",\"Cost\"\n\"A\", \"B\" ,\"1.5\"\n\"B\",\"C\",\"-2\"\n",
           "from;to;Cost\nA;B;1,5\nB;C;-2\n",
           "from;to;Cost\nA;B;1.5\nB;C;-2.000\n",
           "sep=|\nfrom|to|Cost\nA|B|15e-1\nB|C|−2\n",
           "from\tto\tCost\nA\tB\t+1.5\nB\tC\t-2\n",
           "from,to,Cost\nA,B,1.5,\nB,C,-2,\n",
       })
    EXPECT_EQ(read("f.CSV", variant, "ssv"), "T[A, B] = 1.5 T[B, C] = -2") << variant;
}

TEST_F(Rows, DecomposedTextIsTheComposedSymbol) {
  EXPECT_EQ(read("f.tsv", "Zoe\u0308\t1\nZo\u00EB\t2\nZoe\u0308\t3\n\u1112\u1161\u11AB\t4\n", "si"),
            "T(Zo\u00EB, 1) T(Zo\u00EB, 2) T(Zo\u00EB, 3) T(\"\uD55C\", 4)");
  EXPECT_EQ(symbols.size(), 2);
  EXPECT_THAT(read("f.tsv", "\u00C5\t1\nA\u030A\t2\n", "sv"), refusedAt("f.tsv:2:", "is repeated"));
  EXPECT_EQ(read("f.tsv", "\uFB01\u00B2\n", "s"), "T(\"\uFB01\u00B2\")") << "what only looks alike stays apart";
}

TEST_F(Rows, FaultsNameTheirPlaceAndCause) {
  const auto csv = [&](const std::string& rows) { return read("f.csv", "from,to,Cost\nA,1,2\n" + rows, "siv"); };
  EXPECT_THAT(csv("B,2\n"), refusedAt("f.csv:3: error: column 3 (\"Cost\")", "is missing"));
  EXPECT_THAT(csv("B,C,2,3\n"), refusedAt("f.csv:3: error: column 4", "is extra"));
  EXPECT_THAT(csv("B,2,3,\n"), refusedAt("f.csv:3: error: column 4", "is extra"));
  EXPECT_THAT(csv("B,2,lots\n"), refusedAt("f.csv:3: error: column 3", "\"lots\" is not a number"));
  EXPECT_THAT(csv("B,,3\n"), refusedAt("f.csv:3: error: column 2", "is empty"));
  EXPECT_THAT(csv("B,2.5,3\n"), refusedAt("f.csv:3: error: column 2", "not a whole number"));
  EXPECT_THAT(csv("B,9223372036854775808,3\n"), refusedAt("f.csv:3: error: column 2", "too large"));
  EXPECT_THAT(csv("B,2,1e999\n"), refusedAt("f.csv:3: error: column 3", "too large"));
  EXPECT_THAT(csv("B,2,+-3\n"), refusedAt("f.csv:3: error: column 3", "not a number"));
  EXPECT_THAT(csv("B,2,\"1,200\"\n"), refusedAt("f.csv:3: error: column 3", "thousands"));
  EXPECT_THAT(csv("\"B\r\nC\",2,3\nD,\"2,3\nE,4,5\n"), refusedAt("f.csv:5: error: column 2", "never closed"));
  EXPECT_THAT(csv("\"B,2,3\n\"C\",4,5\n"), refusedAt("f.csv:3: error: column 1", "still open on line 4"));
  EXPECT_THAT(csv("\"B\"x,2,3\n"), refusedAt("f.csv:3: error: column 1", "text follows"));
  EXPECT_THAT(csv("é\xE9,2,3\n"), refusedAt("f.csv:3: error: column 2", "0xE9 is not UTF-8"));
  EXPECT_THAT(csv("B\0,2,3\n"s), refusedAt("f.csv:3: error: column 1", "NUL"));
  EXPECT_THAT(read("f.tsv", "A\tB\nC D\n", "ss"), refusedAt("f.tsv:2: error: column 2", "tabs, not spaces"));
  EXPECT_THAT(read("f.tsv", "A,B\n", "ss"), refusedAt("f.tsv:1:", "only in a .csv file"));
  EXPECT_THAT(read("f.tsv", "\xFF\xFEx\0"s, "ss"), refusedAt("f.tsv:1:", "UTF-16"));
  EXPECT_THAT(faultOf([&] { load("none.tsv", "ss"); }), refusedAt("none.tsv: error:", "No such file"));
}

TEST_F(Rows, WhatCouldBeReadTwoWaysIsRefused) {
  EXPECT_THAT(read("f.csv", "from;to;Cost\nA;B;1.234\n", "ssv"), refusedAt("f.csv:2:", "between thousands"));
  EXPECT_THAT(read("f.csv", "from;to;Cost\nA;B;1,5\nB;C;2.5\n", "ssv"), refusedAt("f.csv:3:", "one decimal mark"));
  EXPECT_THAT(read("f.csv", "from,to,to\nA,B,C\n", "ss"), refusedAt("f.csv:1:", "both named"));
  EXPECT_THAT(read("f.csv", "from,to,Cost\nA,B,1\nTotal,,1\n", "ssv"), refusedAt("f.csv:3:", "totals"));
  EXPECT_THAT(read("f.tsv", "Fares\t\nA\tB\n", "ss"), refusedAt("f.tsv:1:", "title"));
  EXPECT_THAT(read("f.tsv", "A\tB\nfrom\tto\nC\tD\n", "ss"), refusedAt("f.tsv:2:", "header = true"));
  EXPECT_THAT(read("f.tsv", "A\tB\tC\n", "ss"), refusedAt("f.tsv:1:", "columns = "));
  spec.header = false;
  EXPECT_THAT(read("f.csv", "A;B,C\n", "ss"), refusedAt("f.csv:1:", "commas or by semicolons"));
  EXPECT_EQ(read("f.csv", "A;1,5\n", "sv"), "T[A] = 1.5");
}

TEST_F(Rows, AMissingHeaderListsTheColumnsAndBothOptions) {
  EXPECT_EQ(read("f.csv", "From,Till\nA,B\n", "ss"),
            "f.csv:1: error: no header names \"to\": the columns found are \"From\", \"Till\"; pick among them with "
            "`columns = [...]`, or read by position with `header = false`");
  EXPECT_THAT(read("f.csv", "", "ss"), HasSubstr("empty"));
}

TEST_F(Rows, OptionsPickColumns) {
  spec.columns = {"last name", "ÂGE"};
  EXPECT_EQ(read("f.csv", "âge,Last_Name\n3,A\n", "si"), "T(A, 3)");
  spec.columns = {"3", "1"};
  EXPECT_EQ(read("f.tsv", "A\tB\tC\tD\n", "ss"), "T(C, A)");
  spec.columns = {};
  spec.header = true;
  EXPECT_EQ(read("f.tsv", "source\ttarget\nA\tB\n", "ss"), "T(A, B)");
  EXPECT_THAT(read("f.tsv", "to\tsource\nA\tB\n", "ss"), HasSubstr("no header names"));
  spec.header = false;
  EXPECT_EQ(read("f.csv", "from,to\n", "ss"), "T(\"from\", \"to\")");
}

TEST_F(Rows, ATabSeparatedFileMayHaveAHeader) {
  EXPECT_EQ(read("f.facts", "A\tB\n", "ss"), "T(A, B)");
  EXPECT_EQ(read("f.facts", "Title\nTo\tnote\tFrom\nA\t\tB\n", "ss"), "T(B, A)");
  EXPECT_EQ(read("f.facts", "", "ss"), "// no answer to T?");
  spec.indexNames = {"x", "y"};
  EXPECT_EQ(read("f.facts", "A\tB\nx\ty\n", "ss"), "T(A, B) T(\"x\", \"y\")");
  spec.tensorName = "X";
  EXPECT_EQ(read("f.csv", "X,x\n1,2\n", "iv"), "T[2] = 1");
  EXPECT_THAT(read("f.csv", "x,other\n1,2\n", "iv"), HasSubstr("no header names"));
}

TEST_F(Rows, RepeatedKeysNeedAnOperator) {
  const char* rows = "B\t1\n\nA\t5\nB\t3\nB\t2\n";
  EXPECT_THAT(read("f.tsv", rows, "sv"), refusedAt("f.tsv:4:", "Cost[\"B\"] is repeated: it has a value on line 1"));
  spec.repeats = Repeats::Add;
  EXPECT_EQ(read("f.tsv", rows, "sv"), "T[A] = 5 T[B] = 6");
  spec.repeats = Repeats::Min;
  EXPECT_EQ(read("f.tsv", rows, "sv"), "T[A] = 5 T[B] = 1");
  spec.repeats = Repeats::Max;
  EXPECT_EQ(read("f.tsv", rows, "sv"), "T[A] = 5 T[B] = 3");
}

TEST_F(Rows, LinesAreCountedAcrossBlocks) {
  for (size_t padding = 0; padding < 8; ++padding) {
    std::string text = std::string(padding, ' ');
    for (int i = 0; i < 9000; ++i)
      text += "\"\r\n\"\t1\r\n";
    EXPECT_THAT(read("f.tsv", text + "B\tx\r\n", "si"), refusedAt("f.tsv:18001:", "not a number"));
    EXPECT_THAT(read("f.tsv", text + "\xFF", "si"), refusedAt("f.tsv:18001:", "UTF-8"));
    EXPECT_EQ(read("f.tsv", text, "si"), "T(\"\\n\", 1)");
  }
}

TEST_F(Rows, ThreadsChangeNeitherTheIdsNorTheFirstFault) {
  std::mt19937 random(7);
  std::string text;
  std::vector<std::string> cells;
  for (int row = 0; row < 40'000; ++row) {
    const std::string name = (row % 3 == 0 ? "say \"" : row % 3 == 1 ? "a\n" : "") + std::to_string(random() % 9000);
    cells.insert(cells.end(), {name, std::to_string(random() % 2'000'000)});
    text += (row % 3 == 1 ? '"' + name + '"' : name) + "\t" + std::to_string(row) + "\t" + cells.back() + "\n";
  }
  spec.indexNames.emplace_back("via");
  put("f.tsv", text);
  const Table table = load("f.tsv", "sis");
  SymbolTable oneByOne;
  ASSERT_EQ(table.rowCount, cells.size() / 2);
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    ASSERT_EQ(table.columns[cell % 2 * 2].cells[cell / 2], oneByOne.intern(cells[cell]));
    ASSERT_EQ(table.columns[1].cells[cell / 2], cell / 2);
  }
  EXPECT_THAT(read("f.tsv", text + "A\tx\tB\n" + text + "A\n\xFF", "sis"), refusedAt("f.tsv:53334:", "not a number"));

  Table rest = emptyTable("sis");
  std::vector<int64_t> taken;
  readTable(put("f.tsv", text), spec, rest, resources, [&](const Table& rows, double) {
    taken.insert(taken.end(), rows.columns[2].cells.begin(), rows.columns[2].cells.end());
  });
  EXPECT_EQ(taken, table.columns[2].cells);
  EXPECT_EQ(rest.rowCount, 0);
}

TEST_F(Rows, AFileThatOutgrowsMemoryIsRefused) {
  resources.memory = 1 << 20;
  std::string text;
  for (int i = 0; i < 150'000; ++i)
    text += "1 1\n";
  const auto refused = HasSubstr("reading 'Cost' takes more than the 1 MB");
  spec.indexNames = {"x"};
  EXPECT_THAT(read("f.tsv", text, "s"), refused);
  EXPECT_THAT(read("f.tsv", std::string(1 << 20, 'x'), "s"), refusedAt("f.tsv:1:", "the line is longer"));
  spec.format = Format::Words;
  EXPECT_THAT(read("f.txt", text, "is"), refused);
  spec.format = Format::Tns;
  EXPECT_THAT(read("f.tns", text, "i"), refused);
  spec.format = Format::Grid;
  std::ranges::replace(text, ' ', '\t');
  EXPECT_THAT(read("f.tsv", text, "iiv"), refused);
  spec.format = Format::Npy;
  save("f.npy.gz", makeTable("iv", {{"100000", "1"}}));
  EXPECT_THAT(faultOf([&] { load("f.npy.gz", "iv"); }), refused);
}

TEST_F(Rows, AnySymbolReadsBack) {
  const std::vector<std::string> pieces = {"\t",     "\n",    "\r",   "\"", "'",     ",",   ";",
                                           " ",      "=",     "-",    "@",  "1",     "é",   "from",
                                           "to",     "\\",    "sep=", "()", "Total", "\0"s, "\xEF\xBB\xBF",
                                           "\u0338", "\u037E"};
  std::mt19937 random(1);
  for (const char* name : {"f.csv", "f.tsv", "f.facts", "f.csv.gz"}) {
    for (int round = 0; round < 150; ++round) {
      const std::string kinds(1 + round % 2, 's');
      std::vector rows(round == 0 ? 3000 : 1 + random() % 4, std::vector<std::string>(kinds.size()));
      for (auto& row : rows)
        for (std::string& cell : row)
          for (size_t count = random() % 4; count > 0; --count)
            cell += pieces[random() % pieces.size()];
      if (round == 1)
        rows[0][0] = std::string(200'000, 'x') + "\n" + std::string(100'000, '"');
      save(name, makeTable(kinds, rows));
      ASSERT_EQ(printed(load(name, kinds)), printed(makeTable(kinds, rows))) << name;
    }
  }
}

TEST_F(Rows, RealsReadBackToTheLastBit) {
  std::mt19937_64 random(2);
  for (const int bits : {32, 64}) {
    precision = bits;
    Table table = emptyTable("iv");
    table.values = {0.0, -0.0, 16777216, 123456792, 0x1p53, 0x1p63, INFINITY, -INFINITY, 0x1p-149};
    while (table.values.size() < 3000)
      if (const double real = bits == 32 ? std::bit_cast<float>(uint32_t(random())) : std::bit_cast<double>(random());
          real == real)
        table.values.push_back(real);
    while (table.rowCount < table.values.size())
      table.columns[0].cells.push_back(int64_t(table.rowCount++));
    save("f.csv", table);
    const Table back = load("f.csv", "iv");
    ASSERT_EQ(back.rowCount, table.rowCount);
    for (size_t row = 0; row < table.rowCount; ++row)
      ASSERT_EQ(std::bit_cast<uint64_t>(back.values[row]), std::bit_cast<uint64_t>(table.values[row])) << row;
  }
}

TEST_F(Rows, NoSymbolIsWrittenAsAFormula) {
  const Table table = makeTable("s", {{"=1+1"}, {"-5"}, {"@SUM(A1)"}, {"+A1"}, {"a;=B1"}});
  EXPECT_EQ(written("f.csv", table), "from\n\"'+A1\"\n-5\n\"'=1+1\"\n\"'@SUM(A1)\"\n\"a;=B1\"\n");
  EXPECT_EQ(written("f.facts", table), "+A1\n-5\n=1+1\n@SUM(A1)\na;=B1\n");
}

TEST_F(Rows, ATabSeparatedFileGetsAHeaderOnlyToProtectItsData) {
  EXPECT_EQ(written("f.tsv", makeTable("siv", {{"B", "1", "0.5"}, {"A", "-1", "2"}})), "A\t-1\t2\nB\t1\t0.5\n");
  EXPECT_EQ(written("f.tsv", makeTable("ss", {{"to", "from"}})), "from\tto\nto\tfrom\n");
}

TEST_F(Rows, TensorsWithNoIndicesReadBack) {
  for (const char* name : {"f.csv", "f.tsv"}) {
    EXPECT_EQ(read(name, written(name, makeTable("v", {{"2.5"}})), "v"), "T = 2.5");
    EXPECT_EQ(read(name, written(name, makeTable("", {{}})), ""), "T()");
    EXPECT_EQ(read(name, written(name, makeTable("", {})), ""), "// no answer to T?");
  }
}

TEST_F(Rows, DamagedGzipIsRefused) {
  std::string bytes = written("f.tsv.gz", makeTable("ss", {{"A", "B"}}));
  EXPECT_EQ(read("f.tsv.gz", bytes + bytes, "ss"), "T(A, B)");
  EXPECT_THAT(read("f.tsv.gz", bytes.substr(0, bytes.size() - 3), "ss"), refusedAt("f.tsv.gz:", "truncated"));
  EXPECT_THAT(read("f.tsv", bytes, "ss"), refusedAt("f.tsv:1:", "add .gz"));
  bytes[bytes.size() - 6] ^= 1;
  EXPECT_THAT(read("f.tsv.gz", bytes, "ss"), refusedAt("f.tsv.gz:", "damaged"));
}

TEST_F(Rows, ASurveyIsExactForASmallFileAndCloseForALargeOne) {
  const Survey small = survey(put("f.csv", "to,from\nA,B\nA,C"), spec, 2, false).value();
  EXPECT_EQ(small.elements, 2);
  EXPECT_THAT(small.distinct, testing::ElementsAre(2, 1));

  std::mt19937 random(3);
  std::string text;
  const std::vector<double> distinct = {100, 20'000, 5'000, 100'000};
  for (int i = 0; i < 100'000; ++i)
    text += "a" + std::to_string(i / 1000) + "\tb" + std::to_string(i / 5) + "\tc" + std::to_string(random() % 5000) +
            "\td" + std::to_string(i) + "\n";
  const Survey large = survey(put("f.tsv", text), spec, 4, false).value();
  EXPECT_NEAR(large.elements, 100'000, 5'000);
  for (size_t axis = 0; axis < distinct.size(); ++axis)
    EXPECT_NEAR(std::log2(large.distinct[axis]), std::log2(distinct[axis]), 1.5) << axis;

  EXPECT_FALSE(survey(folder / "none.tsv", spec, 2, false));
  EXPECT_FALSE(survey(put("f.tsv", "A\n"), spec, 2, false));
}

} // namespace
} // namespace tl::files
