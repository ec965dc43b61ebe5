// A checkpoint is a header, the length of each buffer, the buffers, and a checksum of all that.
#pragma once

#include "runtime/training/trainer.h"

namespace tl::training {

/// What a run must share with the one whose checkpoint it takes up.
struct Identity {
  uint64_t fingerprint = 0;
  uint64_t seed = 0;
  uint64_t examples = 0;
  uint64_t batchSize = 0;
  uint64_t symbols = 0;
};

/// How far a run has come.
struct Standing {
  int64_t steps = 0;
  uint64_t logBytes = 0;
  /// NaN until there is one.
  double bestScore = NAN;
};

/// Replaces the file whole, or not at all.
void saveCheckpoint(const std::string& path, const Identity& identity, const Standing& standing,
                    std::span<const Buffer> buffers);

/// Fills the buffers. Nothing if there is no such file; a fault if it is damaged or belongs to another run.
std::optional<Standing> loadCheckpoint(const std::string& path, const Identity& identity,
                                       std::span<const Buffer> buffers);

} // namespace tl::training
