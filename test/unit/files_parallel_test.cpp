#include "runtime/files/parallel.h"
#include "runtime/threads.h"

#include <gtest/gtest.h>

#include <numeric>
#include <stdexcept>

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

} // namespace
} // namespace tl::files
