// A checkpoint must load as it was saved, and be refused with a `Fault` after any change.
// The first byte changes the length of a good one, and the rest flip its bits.
#include "runtime/training/checkpoint.h"
#include "runtime/fault.h"
#include "test/fuzz/scratch_folder.h"

#include <array>
#include <fstream>
#include <sstream>

namespace tl::training {
namespace {

constexpr const char* path = "checkpoint";
constexpr Identity identity{.fingerprint = 1, .seed = 2, .examples = 3, .batchSize = 4};
using Values = std::array<double, 3>;
constexpr Values savedValues{0.5, -1, 7};

std::vector<Buffer> buffersOver(Values& values) {
  return {{"W", values.data(), 2 * sizeof(double)}, {"Empty", values.data(), 0}, {"B", &values[2], sizeof(double)}};
}

std::string goodCheckpoint() {
  Values values = savedValues;
  saveCheckpoint(path, identity, {.steps = 5}, buffersOver(values));
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

void check(std::span<const uint8_t> changes) {
  const InScratchFolder inside;
  static const std::string good = goodCheckpoint();
  std::string bytes = good;
  bytes.resize(size_t(std::max<ptrdiff_t>(0, std::ssize(good) + int8_t(changes[0]))));
  for (size_t at = 0; at < std::min(bytes.size(), changes.size() - 1); ++at)
    bytes[at] ^= char(changes[at + 1]);
  std::filesystem::remove(path);
  std::ofstream(path, std::ios::binary) << bytes;

  Values values{};
  try {
    const Standing standing = loadCheckpoint(path, identity, buffersOver(values)).value();
    if (bytes != good || standing.steps != 5 || values != savedValues)
      std::abort();
  } catch (const Fault&) {
    if (bytes == good)
      std::abort();
  }
}

} // namespace
} // namespace tl::training

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (size > 0)
    tl::training::check({data, size});
  return 0;
}
