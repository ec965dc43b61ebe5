// Sharing the work on one file among threads. With no pool, the caller does it all.
#pragma once

#include "runtime/files/resources.h"

#include <functional>

namespace tl::files {

/// Into how many ranges `forEachRange` cuts that many rows.
size_t rangeCount(const ThreadPool* threads, size_t rows);

/// Calls `body(range, begin, end)`, for the same ranges each time.
void forEachRange(ThreadPool* threads, size_t rows, const std::function<void(size_t, size_t, size_t)>& body);

/// Calls `body` with each number below `count`.
void forEachPart(ThreadPool* threads, size_t count, const std::function<void(size_t)>& body);

/// How many threads one file can keep busy.
size_t workerCount(const ThreadPool* threads);
/// Enough that a thread which is ahead need not wait for the others.
size_t slotCount(const ThreadPool* threads);

/// Returns once all earlier pieces are finished. What a piece does after that is in order, and alone.
using AwaitTurn = std::function<void()>;

/// What is done with each piece of a stream. A piece has its slot, a number, to itself through all three.
struct Stages {
  /// One at a time. False if there are no more.
  std::function<bool(size_t slot)> take;
  /// Side by side.
  std::function<void(size_t slot, const AwaitTurn&)> work;
  /// One at a time, in the order in which they were taken, on any thread.
  std::function<void(size_t slot)> finish;
};

/// Of several exceptions, that of the earliest piece is thrown.
void workInOrder(ThreadPool* threads, size_t slots, const Stages& stages);

} // namespace tl::files
