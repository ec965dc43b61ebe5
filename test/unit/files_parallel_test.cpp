#include "runtime/files/parallel.h"
#include "runtime/files/symbol_table.h"
#include "runtime/threads.h"

#include <gtest/gtest.h>

#include <array>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>

namespace tl::files {
namespace {

TEST(WorkInOrder, FinishesInOrderUpToTheEarliestFailure) {
  ThreadPool threads(4);
  constexpr int count = 2000;
  constexpr int failing = 1500;
  for (const std::string_view failingStage : {"none", "take", "work", "finish"}) {
    const auto failIn = [&](std::string_view stage, int piece) {
      if (stage == failingStage && piece >= failing)
        throw std::runtime_error(std::to_string(piece));
    };
    std::vector<int> pieceIn(slotCount(&threads));
    std::vector<int> finished;
    int next = 0;
    const auto take = [&](size_t slot) {
      failIn("take", pieceIn[slot] = next++);
      return pieceIn[slot] < count;
    };
    const auto work = [&](size_t slot, const AwaitTurn& awaitTurn) {
      failIn("work", pieceIn[slot]);
      if (pieceIn[slot] % 7 == 0) {
        awaitTurn();
        EXPECT_EQ(std::ssize(finished), pieceIn[slot]);
      }
    };
    const auto finish = [&](size_t slot) {
      failIn("finish", pieceIn[slot]);
      finished.push_back(pieceIn[slot]);
    };
    int end = count;
    try {
      workInOrder(&threads, pieceIn.size(), {take, work, finish});
    } catch (const std::runtime_error& error) {
      end = std::stoi(error.what());
    }
    EXPECT_EQ(end, failingStage == "none" ? count : failing);
    std::vector<int> wanted(end);
    std::iota(wanted.begin(), wanted.end(), 0);
    EXPECT_EQ(finished, wanted) << failingStage;
  }
}

TEST(WorkInOrder, SymbolsAreLookedUpWhileTheirTableGrows) {
  std::mt19937 random(9);
  std::vector<std::string> texts;
  for (size_t i = 1; i <= 100'000; ++i)
    texts.push_back(std::array{"", "", "name ", "e\u0301"}[i % 4] + std::to_string(random() % (i % 3 ? i : 30 * i)));
  const std::vector<SymbolTable::Key> keys(texts.begin(), texts.end());
  constexpr size_t pieceSize = 250;
  ThreadPool threads(4);
  SymbolTable symbols;
  std::vector<uint32_t> ids(keys.size());
  std::vector<size_t> startOf(slotCount(&threads));
  size_t next = 0;
  const auto keysOf = [&](size_t slot) { return std::span(keys).subspan(startOf[slot], pieceSize); };
  workInOrder(&threads, startOf.size(),
              {[&](size_t slot) { return (startOf[slot] = std::exchange(next, next + pieceSize)) < keys.size(); },
               [&](size_t slot, const AwaitTurn&) { symbols.lookUp(keysOf(slot), &ids[startOf[slot]]); },
               [&](size_t slot) { symbols.internRest(keysOf(slot), &ids[startOf[slot]]); }});
  SymbolTable oneByOne;
  for (size_t i = 0; i < texts.size(); ++i)
    ASSERT_EQ(ids[i], oneByOne.intern(texts[i])) << texts[i];
}

} // namespace
} // namespace tl::files
