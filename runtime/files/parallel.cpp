#include "runtime/files/parallel.h"

#include "runtime/spin.h"
#include "runtime/threads.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace tl::files {
namespace {

struct EarlierPieceFailed : std::exception {};

std::exception_ptr failureOf(const std::function<void()>& action) {
  try {
    action();
  } catch (...) {
    return std::current_exception();
  }
  return nullptr;
}

/// These locks are held for less time than it takes to wake a thread.
std::unique_lock<std::mutex> lockSoon(std::mutex& mutex) {
  if (!spinUntil([&] { return mutex.try_lock(); }))
    mutex.lock();
  return {mutex, std::adopt_lock};
}

class Pipeline {
public:
  Pipeline(size_t slots, const Stages& stages) : stages(stages), worked(slots), idleSlots(slots) {
    std::iota(idleSlots.rbegin(), idleSlots.rend(), size_t{0});
  }

  void serve() {
    while (true) {
      std::unique_lock turnToTake = lockSoon(taking);
      const size_t number = taken;
      awaitFinished(number + 1 - std::min(number + 1, worked.size()));
      if (isOver)
        return;
      Piece piece{claimSlot()};
      bool exists = false;
      piece.failure = failureOf([&] { exists = stages.take(piece.slot); });
      if (!exists)
        isOver = true;
      if (!exists && !piece.failure)
        return;
      ++taken;
      turnToTake.unlock();
      const AwaitTurn awaitTurn = [&] {
        awaitFinished(number);
        if (firstFailure)
          throw EarlierPieceFailed();
      };
      if (exists)
        piece.failure = failureOf([&] { stages.work(piece.slot, awaitTurn); });
      handOver(number, std::move(piece));
    }
  }

  /// Belongs to the thread whose piece has its turn.
  std::exception_ptr firstFailure;

private:
  struct Piece {
    size_t slot;
    std::exception_ptr failure;
  };

  void awaitFinished(size_t count) {
    const auto isReady = [&] { return finished >= count; };
    if (spinUntil(isReady))
      return;
    std::unique_lock lock(mutex);
    hasFinishedOne.wait(lock, isReady);
  }

  /// The last one freed, whose buffers are still in the cache.
  size_t claimSlot() {
    const std::unique_lock lock = lockSoon(mutex);
    const size_t slot = idleSlots.back();
    idleSlots.pop_back();
    return slot;
  }

  /// A piece that is early is left for the thread that finishes the one before it.
  void handOver(size_t number, Piece piece) {
    std::unique_lock lock = lockSoon(mutex);
    worked[number % worked.size()] = std::move(piece);
    for (; number == finished && worked[number % worked.size()]; ++number) {
      const Piece next = std::exchange(worked[number % worked.size()], std::nullopt).value();
      lock.unlock();
      if (!firstFailure)
        firstFailure = next.failure ? next.failure : failureOf([&] { stages.finish(next.slot); });
      if (firstFailure)
        isOver = true;
      lock = lockSoon(mutex);
      idleSlots.push_back(next.slot);
      ++finished;
      hasFinishedOne.notify_all();
    }
  }

  const Stages& stages;
  std::atomic<bool> isOver = false;
  std::mutex taking;
  size_t taken = 0;

  /// Guards changes to the rest.
  alignas(128) std::mutex mutex;
  std::atomic<size_t> finished = 0;
  std::condition_variable hasFinishedOne;
  std::vector<std::optional<Piece>> worked;
  std::vector<size_t> idleSlots;
};

} // namespace

size_t rangeCount(const ThreadPool* threads, size_t rows) {
  constexpr size_t fewestRows = 1 << 15;
  return std::clamp<size_t>(rows / fewestRows, 1, threads ? 4 * threads->size() : 1);
}

void forEachRange(ThreadPool* threads, size_t rows, const std::function<void(size_t, size_t, size_t)>& body) {
  const size_t count = rangeCount(threads, rows);
  forEachPart(threads, count, [&](size_t range) { body(range, rows * range / count, rows * (range + 1) / count); });
}

void forEachPart(ThreadPool* threads, size_t count, const std::function<void(size_t)>& body) {
  if (threads) {
    threads->run(count, [&](unsigned, size_t part) { body(part); });
    return;
  }
  for (size_t part = 0; part < count; ++part)
    body(part);
}

size_t workerCount(const ThreadPool* threads) {
  // Past this, what has to be done in order takes all the time.
  constexpr unsigned most = 8;
  return threads ? std::min(threads->size(), most) : 1;
}

size_t slotCount(const ThreadPool* threads) {
  return 1 + 6 * (workerCount(threads) - 1);
}

void workInOrder(ThreadPool* threads, size_t slots, const Stages& stages) {
  Pipeline pipeline(slots, stages);
  forEachPart(threads, std::min(slots, workerCount(threads)), [&](size_t) { pipeline.serve(); });
  if (pipeline.firstFailure)
    std::rethrow_exception(pipeline.firstFailure);
}

} // namespace tl::files
