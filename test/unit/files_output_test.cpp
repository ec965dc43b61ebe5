#include "runtime/files/staged_file.h"
#include "test/unit/files_fixture.h"

#include <csignal>
#include <map>
#include <random>
#include <set>
#include <thread>

#include <sys/resource.h>
#include <sys/stat.h>

namespace tl::files {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Answers = FilesTest;

struct Outputs : FilesTest {
  Table counting(int count) {
    Table table = emptyTable("i");
    while (int(table.rowCount) < count)
      table.columns[0].cells.push_back(int64_t(table.rowCount++));
    return table;
  }

  void expectOnlyTheOldFile() const {
    EXPECT_EQ(contents("old.tsv"), "old\n");
    EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
  }

  fs::path old = put("old.tsv", "old\n");
};

TEST_F(Outputs, AppearOnlyAtCommit) {
  {
    OutputFiles outputs;
    outputs.add(old, spec, counting(2));
    outputs.add(folder / "new.tsv", spec, counting(2));
  }
  expectOnlyTheOldFile();
  EXPECT_EQ(written("old.tsv", counting(2)), "0\n1\n");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

TEST_F(Outputs, ASyncedFileStillWaitsToReplaceTheOld) {
  StagedFile file(old);
  file.write("new\n");
  file.finish();
  file.sync();
  file.seal();
  EXPECT_EQ(contents("old.tsv"), "old\n");
  file.replace();
  EXPECT_EQ(contents("old.tsv"), "new\n");
}

TEST_F(Outputs, AKillLeavesTheOldFile) {
  OutputFiles outputs;
  EXPECT_EXIT((outputs.add(old, spec, counting(100'000)), raise(SIGKILL)), testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(contents("old.tsv"), "old\n");
}

TEST_F(Outputs, AFullDiskLeavesTheOldFile) {
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit tight{1000, before.rlim_max};
  const auto handler = signal(SIGXFSZ, SIG_IGN);
  for (const char* name : {"large.tsv", "large.tsv.gz"}) {
    setrlimit(RLIMIT_FSIZE, &tight);
    const std::string fault = faultOf([&] {
      OutputFiles outputs;
      outputs.add(old, spec, counting(2));
      outputs.add(folder / name, spec, counting(5000));
      outputs.commit();
    });
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_THAT(fault, refusedAt(name, "cannot write the file"));
    expectOnlyTheOldFile();
  }
  signal(SIGXFSZ, handler);
}

TEST_F(Outputs, AFailureDuringCommitTakesBackTheRest) {
  {
    OutputFiles outputs;
    for (const char* name : {"old.tsv", "new.tsv", "blocked.tsv"})
      outputs.add(folder / name, spec, counting(2));
    fs::create_directory(folder / "blocked.tsv");
    EXPECT_THAT(faultOf([&] { outputs.commit(); }), refusedAt("blocked.tsv", "cannot replace"));
    fs::remove(folder / "blocked.tsv");
  }
  expectOnlyTheOldFile();
}

TEST_F(Outputs, NeverReplaceAnInputOrEachOther) {
  OutputFiles outputs;
  outputs.protectInput(old);
  fs::create_symlink("old.tsv", folder / "link.tsv");
  for (const char* name : {"old.tsv", "./old.tsv", "link.tsv", "missing/../old.tsv"}) {
    EXPECT_THAT(faultOf([&] { outputs.check(folder / name); }), HasSubstr("would replace an input")) << name;
    EXPECT_THAT(faultOf([&] { outputs.add(folder / name, spec, counting(1)); }), HasSubstr("would replace an input"));
  }
  outputs.add(folder / "new.tsv", spec, counting(1));
  EXPECT_THAT(faultOf([&] { outputs.add(folder / "./new.tsv", spec, counting(1)); }), HasSubstr("two outputs"));
  EXPECT_THAT(faultOf([&] { outputs.check(folder); }), HasSubstr("names a folder"));
  EXPECT_THAT(faultOf([&] { outputs.check(old / "under.tsv"); }), HasSubstr("Not a directory"));
}

TEST_F(Outputs, KeepLinksAndModesAndMakeFolders) {
  fs::permissions(old, fs::perms(0640));
  fs::create_symlink("old.tsv", folder / "link.tsv");
  save("link.tsv", counting(1));
  EXPECT_EQ(contents("old.tsv"), "0\n");
  EXPECT_TRUE(fs::is_symlink(folder / "link.tsv"));
  EXPECT_EQ(fs::status(old).permissions(), fs::perms(0640));
  EXPECT_EQ(written("a/b/new.tsv", counting(1)), "0\n");
}

TEST_F(Outputs, APipeIsWrittenAndReadInPlace) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_FALSE(survey(folder / "pipe", spec, 1, false));
  const Table table = counting(50'000);
  resources.threads = nullptr;
  const std::jthread writer([&] { save("pipe", table); });
  EXPECT_EQ(load("pipe", "i").columns[0].cells, table.columns[0].cells);
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
}

TEST_F(Outputs, MayOutnumberTheDescriptors) {
  rlimit before{};
  getrlimit(RLIMIT_NOFILE, &before);
  const rlimit tight{200, before.rlim_max};
  setrlimit(RLIMIT_NOFILE, &tight);
  const std::string fault = faultOf([&] {
    OutputFiles outputs;
    for (int i = 0; i < 300; ++i)
      outputs.add(folder / std::to_string(i), spec, counting(1));
    outputs.commit();
  });
  setrlimit(RLIMIT_NOFILE, &before);
  EXPECT_EQ(fault, "");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 301);
}

TEST_F(Outputs, LargeRelationsComeOutSortedHoweverTheyAreHeld) {
  std::mt19937_64 random(8);
  spec.indexNames.emplace_back("via");
  // Rows of one, two and more words of 32 bits, and a count at which threads and the split by a top digit set in.
  for (const auto& [bits, count] : {std::pair(4, 5000), {14, 5000}, {24, 5000}, {64, 5000}, {9, 90'000}}) {
    std::set<std::tuple<int64_t, std::string, int64_t>> rows;
    Table table = emptyTable("isi");
    while (std::ssize(rows) < count) {
      const auto [row, isNew] = rows.emplace(int64_t(random()) >> (64 - bits), std::to_string(random() % 500),
                                             int64_t(random()) >> (64 - bits));
      if (!isNew)
        continue;
      table.columns[0].cells.push_back(std::get<0>(*row));
      table.columns[1].cells.push_back(symbols.intern(std::get<1>(*row)));
      table.columns[2].cells.push_back(std::get<2>(*row));
    }
    table.rowCount = rows.size();
    std::string wanted = "from,to,via\n";
    for (const auto& [from, to, via] : rows)
      wanted += std::to_string(from) + "," + to + "," + std::to_string(via) + "\n";
    EXPECT_TRUE(written("table.csv", table) == wanted) << bits;
    OutputFiles outputs;
    outputs.useThreads(threads);
    outputs.add(
        folder / "stored.csv", spec,
        StoredRelation{emptyTable("isi").columns, table.rowCount, [&](size_t part, size_t parts, const auto& take) {
                         if (part + 1 == parts)
                           take(table);
                       }});
    outputs.commit();
    EXPECT_TRUE(contents("stored.csv") == wanted) << bits;
  }
}

TEST_F(Outputs, LabelsBecomePositionsInAnArray) {
  spec.format = Format::Grid;
  const double values[] = {1, 2, 3, 4};
  const auto grid = [&](std::vector<int64_t> rows, std::vector<int64_t> columns) {
    OutputFiles outputs;
    outputs.add(old, spec, ArrayView{{2, 2}, values, 64, {{nullptr, std::move(rows)}, {nullptr, std::move(columns)}}});
    outputs.commit();
    return contents("old.tsv");
  };
  EXPECT_EQ(grid({2, 0}, {}), "3\t4\n0\t0\n1\t2\n");
  EXPECT_EQ(grid({}, {2, 1}), "0\t2\t1\n0\t4\t3\n");
}

TEST_F(Answers, TextQuotesWhatAProgramWouldReadOtherwise) {
  const Table table =
      makeTable("s", {{"Ann"}, {"N"}, {"ann"}, {"12"}, {"New York"}, {"妈妈"}, {"M''"}, {""}, {"\1\\"}});
  std::string text;
  const std::string scalars[] = {"N"};
  printAnswer("R", "R?", table, AnswerFormat::Text, [&](std::string_view piece) { text += piece; }, scalars);
  EXPECT_EQ(text,
            "R(\"\")\nR(\"\\u0001\\\\\")\nR(\"12\")\nR(Ann)\nR(M'')\nR(\"N\")\nR(\"New York\")\nR(\"ann\")\nR(妈妈)\n");
}

TEST_F(Answers, RealsAreShortestAtTheirPrecision) {
  const std::vector<std::vector<std::string>> rows = {{"0", "0.1"}, {"1", "100000"}, {"2", "-0"}, {"3", "1e-7"}};
  const std::string wanted = "T[0] = 0.1\nT[1] = 100000\nT[2] = 0\nT[3] = 1e-07\n";
  EXPECT_EQ(printed(makeTable("iv", rows)), wanted);
  EXPECT_EQ(printed(makeTable("v", {{"0.30000000000000004"}})), "T = 0.30000000000000004\n");
  precision = 32;
  EXPECT_EQ(printed(makeTable("iv", rows)), wanted);
  EXPECT_EQ(printed(makeTable("v", {{"0.30000000000000004"}})), "T = 0.3\n");
}

TEST_F(Answers, JsonHasALineForEachQuery) {
  const auto json = [&](std::string_view kinds, const std::vector<std::vector<std::string>>& rows) {
    return printed(makeTable(kinds, rows), AnswerFormat::Json);
  };
  EXPECT_EQ(json("isv", {{"2", "B", "-inf"}, {"1", "\"", "nan"}}),
            R"({"name": "T", "indices": [[1, "\""], [2, "B"]], "values": ["nan", "-inf"]})"
            "\n");
  EXPECT_EQ(json("v", {{"0.25"}}), "{\"name\": \"T\", \"indices\": [[]], \"values\": [0.25]}\n");
  EXPECT_EQ(json("ss", {}), "{\"name\": \"T\", \"indices\": []}\n");
}

TEST_F(Answers, IntegerKeysOfAnyWidthAreSorted) {
  std::mt19937_64 random(4);
  for (const int bits : {1, 9, 21, 40, 64}) {
    for (const std::string kinds : {"i", "iii", "iiiv"}) {
      Table table = emptyTable(kinds);
      std::map<std::vector<int64_t>, std::string> wanted;
      for (; table.rowCount < 700; ++table.rowCount) {
        std::vector<int64_t> key;
        std::string line = table.hasValues ? "T[" : "T(";
        for (Column& column : table.columns) {
          column.cells.push_back(key.emplace_back(int64_t(random()) >> (64 - bits)));
          line += (key.size() > 1 ? ", " : "") + std::to_string(key.back());
        }
        if (table.hasValues)
          table.values.push_back(double(key[0] % 100));
        wanted[key] = line + (table.hasValues ? "] = " + std::to_string(key[0] % 100) + "\n" : ")\n");
      }
      std::string text;
      for (const auto& [key, line] : wanted)
        text += line;
      EXPECT_EQ(printed(table), text) << bits << kinds;
    }
  }
}

TEST_F(Answers, SymbolsAreSortedByTheirBytes) {
  std::mt19937 random(5);
  const std::string pieces[] = {"a", "b", "é", "a/long/shared/part/", std::string(1, '\0')};
  std::set<std::string> texts;
  std::vector<std::vector<std::string>> rows;
  for (size_t i = 0; i < 3000; ++i) {
    std::string text = i < 40 ? "z" + std::string(i, '\0') : "";
    for (size_t count = i < 40 ? 0 : random() % 9; count > 0; --count)
      text += pieces[random() % std::size(pieces)];
    texts.insert(rows.emplace_back(1, text)[0]);
  }
  save("f.facts", makeTable("s", rows));
  const Table back = load("f.facts", "s");
  std::vector<std::string> order;
  for (const int64_t id : back.columns[0].cells)
    order.emplace_back(symbols.text(uint32_t(id)));
  EXPECT_EQ(order, std::vector(texts.begin(), texts.end()));
}

TEST_F(Outputs, ManySymbolsAreSortedOnAllThreads) {
  std::vector<std::string> lines;
  Table table = emptyTable("s");
  for (; table.rowCount < 70'000; ++table.rowCount) {
    const std::string text = (table.rowCount % 4 ? "shared/" : "") + std::to_string(table.rowCount * 7919 % 70'001);
    table.columns[0].cells.push_back(symbols.intern(text));
    lines.push_back(text + "\n");
  }
  std::ranges::sort(lines);
  std::string wanted;
  for (const std::string& line : lines)
    wanted += line;
  EXPECT_TRUE(written("f.facts", table) == wanted);
}

TEST(Symbols, EachTextHasOneIdWhetherOrNotItIsANumeral) {
  SymbolTable symbols;
  std::map<std::string, uint32_t> ids;
  std::mt19937 random(6);
  for (int i = 0; i < 60'000; ++i) {
    const std::string text = (i % 9 == 0 ? "0" : "") + std::to_string(i % 3 ? random() % 900'000 : 600'000 + i % 999);
    const uint32_t wanted = ids.emplace(text, uint32_t(ids.size())).first->second;
    ASSERT_EQ(symbols.intern(text), wanted);
    ASSERT_EQ(symbols.find(text), wanted);
    ASSERT_EQ(symbols.text(wanted), text);
  }
  EXPECT_FALSE(symbols.find("absent"));
}

TEST(Symbols, TextsWithTheSameHashStayApart) {
  // Among so many, some pairs of each length share the bits that the table keeps.
  for (const std::string start : {"", "sym", "a/longer/name/"}) {
    std::vector<std::string> texts;
    for (int i = 0; i < 200'000; ++i)
      texts.push_back(start + std::to_string(i) + "x" + start);
    const std::vector<SymbolTable::Key> keys(texts.begin(), texts.end());
    SymbolTable symbols;
    std::vector<uint32_t> ids(keys.size());
    for (size_t done = 0; done < keys.size(); done += 1000) {
      symbols.lookUp(std::span(keys).subspan(done, 1000), &ids[done]);
      symbols.internRest(std::span(keys).subspan(done, 1000), &ids[done]);
    }
    EXPECT_EQ(symbols.size(), texts.size());
  }
}

} // namespace
} // namespace tl::files
