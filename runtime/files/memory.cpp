#include "runtime/files/memory.h"

#include "runtime/files/messages.h"

#include <algorithm>
#include <cstdint>

#include <sys/mman.h>
#include <unistd.h>

namespace tl::files {

void checkFits(std::string_view path, std::string_view tensor, size_t bytes, size_t memory) {
  if (bytes > memory)
    fail({path}, "reading '", tensor, "' takes more than the ", memory >> 20,
         " MB of memory that are left; --memory sets the limit");
}

void prepareToFill(void* start, size_t size) {
  constexpr size_t worthACall = 1 << 16;
  constexpr size_t worthHugePages = 4 << 20;
  if (size < worthACall)
    return;
  const auto page = size_t(::sysconf(_SC_PAGESIZE));
  const size_t gap = -reinterpret_cast<uintptr_t>(start) % page;
  // Only advice: if the kernel declines, pages come as they are touched.
  ::madvise(static_cast<char*>(start) + gap, (size - gap) / page * page,
            size < worthHugePages ? MADV_POPULATE_WRITE : MADV_HUGEPAGE);
}

size_t expectedCapacity(size_t count, double wholeOverPart) {
  constexpr size_t enoughToJudgeBy = 1024;
  constexpr double margin = 1.03;
  if (count < enoughToJudgeBy)
    return enoughToJudgeBy;
  // The first rows may be much shorter than the rest, so they are trusted only so far. The last step is a long one,
  // which leaves little to copy.
  constexpr double mostGrowth = 32;
  double growth = margin * wholeOverPart;
  while (growth > mostGrowth)
    growth /= mostGrowth / 2;
  return size_t(double(count) * std::max(growth, 1.5));
}

} // namespace tl::files
