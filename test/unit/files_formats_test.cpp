#include "runtime/files/unicode.h"
#include "test/unit/files_fixture.h"

namespace tl::files {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::HasSubstr;

template <Format format>
struct FormatTest : FilesTest {
  FormatTest() { spec.format = format; }
};

using Grid = FormatTest<Format::Grid>;
using Words = FormatTest<Format::Words>;
using Chars = FormatTest<Format::Chars>;
using Npy = FormatTest<Format::Npy>;
using Safetensors = FormatTest<Format::Safetensors>;
using MatrixMarket = FormatTest<Format::MatrixMarket>;
using Bodies = FormatTest<Format::Bodies>;
using Tns = FormatTest<Format::Tns>;

const std::string square = "T[0, 0] = 1.5 T[0, 1] = 2 T[1, 0] = 3 T[1, 1] = 4";

template <class T>
std::string bytesOf(std::initializer_list<T> items) {
  return {reinterpret_cast<const char*>(items.begin()), items.size() * sizeof(T)};
}

TEST_F(Words, WhatWeWriteIsNeverTakenForAnotherKindOfFile) {
  for (const std::string start :
       {"PK\3\4", "PK", "\x1F\u008B", "\uFEFF", "\uFFFE", "\u00FF\u00FE", "sep=;", "%%", "#"}) {
    const auto expectSame = [&](Format format, const char* name, const char* kinds, const Table& table) {
      spec.format = format;
      save(name, table);
      EXPECT_EQ(printed(load(name, kinds)), printed(table)) << name << " starting with " << start;
    };
    Table characters = emptyTable("is");
    for (std::string_view rest = start; !rest.empty(); rest.remove_prefix(firstCharacter(rest).size)) {
      characters.columns[0].cells.push_back(int64_t(characters.rowCount++));
      characters.columns[1].cells.push_back(symbols.intern(rest.substr(0, firstCharacter(rest).size)));
    }
    for (const char* name : {"f.txt", "f.txt.gz"}) {
      expectSame(Format::Words, name, "is", makeTable("is", {{"0", start + "''"}, {"1", "b"}}));
      expectSame(Format::Chars, name, "is", characters);
    }
    for (const bool headed : {false, true}) {
      spec.header = headed;
      spec.indexNames = {start + "x", "to"};
      for (const char* name : {"f.csv", "f.tsv", "f.facts"})
        expectSame(Format::Rows, name, "ss", makeTable("ss", {{start, "\0"s}, {start + '\0', "b"}}));
    }
  }
  EXPECT_THAT(read("f.csv", "PK\3\4\x14\0\6\0"s, "ss"), refusedAt("f.csv:1:", "workbook"));
}

TEST_F(Grid, ReadsWithOrWithoutAHeader) {
  for (const char* variant : {"1.5,2\n3,4\n", "a,b\r\n1.5,2\r\n\r\n3,4", "Title\n\na;b\n1,5;2\n3;4\n", "1,5;2\n3;4\n"})
    EXPECT_EQ(read("f.csv", variant, "iiv"), square) << variant;
  EXPECT_THAT(survey(folder / "f.csv", spec, 2, true).value().distinct, ElementsAre(2, 2));
  spec.header = true;
  EXPECT_EQ(read("f.csv", "0,1\n1.5,2\n3,4\n", "iiv"), square);
  spec.columns = {"b", "a"};
  EXPECT_EQ(read("f.csv", "name,a,b\nx,2,1.5\ny,4,3\n", "iiv"), square);
}

TEST_F(Grid, AVectorIsARowOrAColumn) {
  EXPECT_EQ(read("f.tsv", "5\t6\n", "iv"), "T[0] = 5 T[1] = 6");
  EXPECT_EQ(read("f.tsv", "weight\n5\n6\n\n", "iv"), "T[0] = 5 T[1] = 6");
  EXPECT_THAT(read("f.tsv", "1\t2\n3\t4\n", "iv"), HasSubstr("2 rows and 2 columns, but Cost is a vector"));
}

TEST_F(Grid, NoMissingNumberShiftsTheRest) {
  EXPECT_THAT(read("f.csv", "5\n\n6\n", "iv"), refusedAt("f.csv:2:", "empty"));
  EXPECT_THAT(read("f.csv", "n/a\n6\n", "iv"), refusedAt("f.csv:1:", "not a number"));
  EXPECT_THAT(read("f.csv", "1,x\n3,4\n", "iiv"), refusedAt("f.csv:1: error: column 2", "not a number"));
  EXPECT_THAT(read("f.csv", "1,2\n3\n", "iiv"), refusedAt("f.csv:2: error: column 2", "missing"));
  EXPECT_THAT(read("f.tsv", "1 2\n3 4\n", "iiv"), refusedAt("f.tsv:1:", "a space"));
}

TEST_F(Grid, AFileThatCouldBeRowsNeedsAReaderNamed) {
  spec.format = Format::RowsOrGrid;
  EXPECT_EQ(read("f.csv", "1.5,2\n3,4\n", "iiv"), square);
  EXPECT_THAT(read("f.csv", "0,1,5\n", "iiv"), HasSubstr("write rows(\"f\") or grid(\"f\")"));
  EXPECT_THAT(read("f.csv", "from,to,Cost,year\n0,1,5,2020\n", "iiv"), HasSubstr("write rows("));
}

TEST_F(Grid, AbsentElementsAreWrittenAsZero) {
  EXPECT_EQ(written("f.csv", makeTable("isv", {{"1", "2", "0.1"}})), "0,0,0\n0,0,0.1\n");
  EXPECT_THAT(written("f.csv", makeTable("sv", {{"Ann", "1"}})), HasSubstr("has the index \"Ann\""));
  EXPECT_THAT(written("f.csv", makeTable("iv", {{"-1", "1"}})), HasSubstr("has the index -1"));
  EXPECT_THAT(written("f.csv", makeTable("iiv", {{"99999", "99999", "1"}})), HasSubstr("100000 x 100000"));
}

TEST_F(Words, AreSplitAtAnyWhiteSpace) {
  EXPECT_EQ(read("f.txt", "\xEF\xBB\xBF To\tbe,\r\n\r\nOr\u00A0Né", "is"), "T(0, To) T(1, \"be,\") T(2, Or) T(3, Né)");
  EXPECT_EQ(survey(folder / "f.txt", spec, 2, false).value().elements, 4);
  EXPECT_EQ(read("f.txt", "7 -8", "ii"), "T(0, 7) T(1, -8)");
  EXPECT_THAT(read("f.txt", "7\nx", "ii"), refusedAt("f.txt:2:", "not an integer"));
  EXPECT_THAT(read("f.txt", "a\nb\xC3", "is"), refusedAt("f.txt:2: error: column 2", "UTF-8"));
  EXPECT_THAT(read("f.txt", "a", "s"), HasSubstr("rows("));
}

TEST_F(Words, AreWrittenOnlyIfTheyReadBack) {
  EXPECT_EQ(written("f.txt", makeTable("isv", {{"10", "b", "1"}, {"2", "a", "1"}, {"2", "c", "0"}})), "a b\n");
  EXPECT_THAT(written("f.txt", makeTable("is", {{"0", "a b"}})), HasSubstr("would not read back"));
  EXPECT_THAT(written("f.txt", makeTable("is", {{"0", "a"}, {"0", "b"}})), HasSubstr("more than one token"));
}

TEST_F(Chars, AreCodePointsWithOneKindOfLineEnd) {
  EXPECT_EQ(read("f.txt", "É\r\n B", "is"), "T(0, É) T(1, \"\\n\") T(2, \" \") T(3, B)");
  EXPECT_EQ(written("g.txt", load("f.txt", "is")), "É\n B");
}

TEST_F(Chars, ALetterAndItsAccentAreOne) {
  EXPECT_EQ(read("f.txt", "E\u0301Q\u0301", "is"), "T(0, \u00C9) T(1, Q) T(2, \"\u0301\")");
  EXPECT_EQ(written("g.txt", load("f.txt", "is")), "\u00C9Q\u0301");
  EXPECT_THAT(written("g.txt", makeTable("is", {{"0", "\u00C9"}, {"5", "E"}, {"6", "\u0301"}})),
              HasSubstr("position 5 would not read back"));
}

std::string npy(const std::string& type, const std::string& shape, const std::string& data, bool fortran = false) {
  const std::string header =
      "{'descr': " + type + ", 'fortran_order': " + (fortran ? "True" : "False") + ", 'shape': " + shape + "}\n";
  return "\x93NUMPY\1\0"s + bytesOf({uint16_t(header.size())}) + header + data;
}

TEST_F(Npy, ReadsEachTypeAndOrder) {
  EXPECT_EQ(read("f.npy", npy("'<f8'", "(2, 2)", bytesOf({1.5, 2., 3., 4.})), "iiv"), square);
  EXPECT_EQ(read("f.npy", npy("'<f4'", "(2L, 2L)", bytesOf({1.5F, 3.F, 2.F, 4.F}), true), "iiv"), square);
  EXPECT_EQ(read("f.npy", npy("'>i2'", "(2,)", "\1\2\xFF\xFE"), "iv"), "T[0] = 258 T[1] = -2");
  EXPECT_EQ(read("f.npy", npy("'|u1'", "()", "\xFF"), "v"), "T = 255");
  EXPECT_EQ(read("f.npy", npy("'|b1'", "(2,)", "\0\1"s), "iv"), "T[0] = 0 T[1] = 1");
  EXPECT_EQ(read("f.npy", npy("'<f2'", "(3,)", bytesOf<uint16_t>({0xBE00, 1, 0x7C00})), "iv"),
            "T[0] = -1.5 T[1] = 5.960464477539063e-08 T[2] = inf");
}

TEST_F(Npy, ALyingHeaderIsRefusedBeforeAnythingIsAllocated) {
  for (const char* name : {"f.npy", "f.npy.gz"}) {
    EXPECT_THAT(read(name, npy("'<f8'", "(1000000000000000,)", "12345678"), "iv"), HasSubstr("truncated"));
    EXPECT_THAT(read(name, npy("'<f8'", "(1,)", "123456789"), "iv"), HasSubstr("goes on past"));
  }
  EXPECT_THAT(read("f.npy", npy("'<f8'", "(4294967296, 4294967296)", ""), "iiv"), HasSubstr("no file holds"));
  EXPECT_THAT(read("f.npy", npy("'<f8'", "(0, 4294967296)", ""), "iiv"), HasSubstr("empty"));
  EXPECT_THAT(read("f.npy", npy("'<f8'", "(-1,)", ""), "iv"), HasSubstr("damaged"));
  EXPECT_THAT(read("f.npy", npy("'<f8'", "(1,)", "12345678"), "iiv"), HasSubstr("shape (1,), but Cost has 2 axes"));
  EXPECT_THAT(read("f.npy", npy("'<c8'", "(1,)", "12345678"), "iv"), HasSubstr("\"<c8\" cannot be read"));
  EXPECT_THAT(read("f.npy", npy("'<f8'", "(1,)", "").substr(0, 20), "iv"), HasSubstr("truncated"));
  precision = 32;
  EXPECT_THAT(read("f.npy", npy("'<f8'", "(1,)", bytesOf({1e300})), "iv"), HasSubstr("too large"));
}

TEST_F(Npy, WritesWhatNumPyDoes) {
  precision = 32;
  std::string header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  EXPECT_EQ(written("f.npy", makeTable("iv", {{"1", "0.5"}})),
            "\x93NUMPY\1\0v\0"s + header + "\n" + bytesOf({0.F, .5F}));
}

std::string safetensors(const std::string& header, const std::string& data) {
  return bytesOf({uint64_t{header.size()}}) + header + data;
}

std::string entry(const std::string& type, const std::string& shape, const std::string& offsets) {
  return R"({"dtype": ")" + type + R"(", "shape": )" + shape + R"(, "data_offsets": )" + offsets + "}";
}

TEST_F(Safetensors, ReadsATensorByName) {
  const std::string file = safetensors("{\"fc.bias\": " + entry("F8_E4M3", "[2]", "[0, 2]") +
                                           ", \"Cost\": " + entry("BF16", "[2, 2]", "[2, 10]") + "}",
                                       "\x7E\x81" + bytesOf<uint16_t>({0x3FC0, 0x4000, 0x4040, 0x4080}));
  EXPECT_EQ(read("f.safetensors", file, "iiv"), square);
  spec.tensorName = "fc_bias";
  EXPECT_EQ(read("f.safetensors", file, "iv"), "T[0] = 448 T[1] = -0.001953125");
  spec.tensorName = "W";
  EXPECT_THAT(read("f.safetensors", file, "iv"), HasSubstr("no tensor named \"W\"; it has \"Cost\", \"fc.bias\""));
}

TEST_F(Safetensors, LabelsAndSeveralTensorsReadBack) {
  for (const char* name : {"f.safetensors", "f.safetensors.gz"}) {
    OutputFiles outputs;
    const float bias[] = {7, 8, 9};
    outputs.add(folder / name, {.format = Format::Safetensors, .tensorName = "Bias"}, ArrayView{{3}, bias, 32, {}});
    spec = {.format = Format::Safetensors, .tensorName = "Cost"};
    outputs.add(folder / name, spec, makeTable("siv", {{"b\"", "30", "1"}, {"A", "-5", "2"}}));
    outputs.commit();
    EXPECT_EQ(printed(load(name, "siv")), "T[A, -5] = 2\nT[A, 30] = 0\nT[\"b\\\"\", -5] = 0\nT[\"b\\\"\", 30] = 1\n");
    EXPECT_THAT(faultOf([&] { load(name, "iiv"); }), HasSubstr("are symbols"));
    spec.columns = {"1"};
    EXPECT_THAT(load(name, "i").columns[0].cells, ElementsAre(-5, 30));
    EXPECT_EQ(survey(folder / name, spec, 1, false).value().elements, 2);
    spec = {.format = Format::Safetensors, .tensorName = "Bias", .columns = {"0"}};
    EXPECT_THAT(load(name, "i").columns[0].cells, ElementsAre(0, 1, 2));
    EXPECT_THAT(load(name, "iv").values, ElementsAre(7, 8, 9));
  }
  EXPECT_THAT(contents("f.safetensors"), HasSubstr(R"("tensor_logic.version":"1")"));
}

TEST_F(Safetensors, ALyingHeaderIsRefused) {
  const auto withCost = [&](const std::string& shape, const std::string& offsets, const std::string& metadata = "") {
    const std::string header = "{\"__metadata__\": {" + metadata + "}, \"Cost\": " + entry("U8", shape, offsets) + "}";
    return read("f.safetensors", safetensors(header, "\1\2"), "iv");
  };
  EXPECT_EQ(withCost("[2]", "[0, 2]"), "T[0] = 1 T[1] = 2");
  EXPECT_THAT(withCost("[9000000000000]", "[0, 9000000000000]"), HasSubstr("truncated"));
  EXPECT_THAT(withCost("[9000000000000]", "[0, 2]"), HasSubstr("does not fit"));
  EXPECT_THAT(withCost("[1]", "[1, 2]"), HasSubstr("gap"));
  EXPECT_THAT(withCost("[1]", "[0, 1]"), HasSubstr("goes on past"));
  EXPECT_THAT(withCost("[-2]", "[0, 2]"), HasSubstr("not a list of sizes"));
  EXPECT_THAT(withCost("[2]", "[0, 2]", R"("tensor_logic.version": "2")"), HasSubstr("version"));
  EXPECT_THAT(withCost("[2]", "[0, 2]", R"("tensor_logic.labels.Cost.0": "[4]")"), HasSubstr("not a list of 2"));
  EXPECT_THAT(withCost("[2]", "[0, 2]", R"("tensor_logic.labels.Cost.0": "[4, 4]")"), HasSubstr("repeat"));
  EXPECT_THAT(read("f.safetensors", safetensors(std::string(100'000, '['), ""), "iv"), HasSubstr("not a JSON object"));
  EXPECT_THAT(read("f.safetensors", "not a model", "iv"), HasSubstr("not a .safetensors file"));
}

TEST_F(MatrixMarket, ReadsEachLayout) {
  const auto mtx = [&](const std::string& rest, const char* kinds = "iiv") {
    return read("f.mtx", "%%MatrixMarket matrix " + rest, kinds);
  };
  EXPECT_EQ(mtx("Coordinate Real General\r\n% note\r\n\r\n 2 3 1\r\n2\t3  -1.5"), "T[1, 2] = -1.5");
  EXPECT_EQ(mtx("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n", "ii"), "T(0, 0) T(0, 1) T(1, 0)");
  EXPECT_EQ(mtx("coordinate integer general\n2 2 2\n1 1 0\n2 1 -3\n", "ss"), "T(\"1\", \"0\")");
  EXPECT_EQ(mtx("array real general\n2 2\n1.5\n3\n2\n4\n"), square);
  EXPECT_EQ(mtx("array real symmetric\n2 2\n1\n2\n3\n"), "T[0, 0] = 1 T[0, 1] = 2 T[1, 0] = 2 T[1, 1] = 3");
  EXPECT_EQ(mtx("array real skew-symmetric\n3 3\n1\n2\n3\n"),
            "T[0, 1] = -1 T[0, 2] = -2 T[1, 0] = 1 T[1, 2] = -3 T[2, 0] = 2 T[2, 1] = 3");
  EXPECT_EQ(mtx("array real general\n1 2\n5\n6\n", "iv"), "T[0] = 5 T[1] = 6");

  EXPECT_THAT(mtx("coordinate complex general\n"), refusedAt("f.mtx:1:", "\"complex\" cannot be read"));
  EXPECT_THAT(mtx("coordinate real general\n2 2 9000000000000\n1 1 1\n"), refusedAt("f.mtx:3:", "truncated"));
  EXPECT_THAT(mtx("coordinate real general\n2 2 0\n1 1 1\n"), refusedAt("f.mtx:3:", "more entries"));
  EXPECT_THAT(mtx("coordinate real general\n2 2 1\n1 3 1\n"), refusedAt("f.mtx:3: error: column 2", "beyond"));
  EXPECT_THAT(mtx("coordinate real symmetric\n2 2 2\n2 1 1\n1 2 1\n"), refusedAt("f.mtx:4:", "on line 3"));
}

TEST_F(MatrixMarket, WritesCoordinates) {
  EXPECT_EQ(written("f.mtx", makeTable("isv", {{"2", "0", "0.5"}, {"0", "10", "3"}})),
            "%%MatrixMarket matrix coordinate real general\n3 11 2\n1 11 3\n3 1 0.5\n");
  EXPECT_EQ(written("f.mtx", makeTable("i", {{"1"}})),
            "%%MatrixMarket matrix coordinate pattern general\n2 1 1\n2 1\n");
}

TEST_F(Bodies, AnyLineEndClosesAComment) {
  for (const std::string end : {"\n", "\r\n", "\r"}) {
    const std::string start = "c note" + end + "p cnf 2 1" + end + "c note" + end;
    EXPECT_EQ(read("f.cnf", start + "-2 1 0", "ii"), "T(1, 2)");
    EXPECT_THAT(read("f.cnf", start + "2 1 0", "ii"), refusedAt("f.cnf:4:", "not Horn"));
  }
}

TEST_F(Tns, CountsFromOne) {
  EXPECT_EQ(read("f.tns", "# note\n1 2 3 0.5\n", "iiiv"), "T[0, 1, 2] = 0.5");
  EXPECT_EQ(written("g.tns", load("f.tns", "iiiv")), "1 2 3 0.5\n");
  EXPECT_EQ(written("g.tns", load("f.tns", "iii")), "1 2 3 1\n");
  EXPECT_THAT(read("f.tns", "1 1 1\n0 1 1\n", "iiv"), refusedAt("f.tns:2: error: column 1", "count from 1"));
  EXPECT_THAT(read("f.tns", "1 1\n", "iiv"), refusedAt("f.tns:1: error: column 3", "missing"));
}

} // namespace
} // namespace tl::files
