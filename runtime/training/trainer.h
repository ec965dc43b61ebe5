// The bookkeeping around a compiled training step.
#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace tl::training {

/// From the command line. An empty path means no such file.
struct Options {
  std::string logPath;
  std::string checkpointPath;
  uint64_t seed = 0;
  /// The least time between checkpoints.
  double checkpointSeconds = 5;
};

/// Reals that stay in place while training runs: a parameter, or else the optimiser's state.
struct Buffer {
  std::string name;
  void* data = nullptr;
  size_t bytes = 0;
  bool isParameter = false;
};

/// The counts are the program's values, still unchecked.
struct Job {
  /// Tells this program's checkpoints from those of any other.
  uint64_t fingerprint = 0;
  /// A hash of the symbols in the order of their ids, which is that of the parameters on an axis of symbols.
  uint64_t symbols = 0;
  /// `file:line:column` of the `minimize`.
  std::string place;
  std::string lossName;
  int precision = 64;
  /// Training ends at the first of these.
  std::optional<double> epochs, steps;
  /// With no size there are no batches, and an epoch is one step.
  std::optional<double> batchSize;
  size_t examples = 0;
  /// Whether the program has a `best` scalar.
  bool isScored = false;
  /// Holds the starting values; a checkpoint overwrites them.
  std::vector<Buffer> state;
};

/// Used as
///
///     while (trainer.beginStep()) {
///       // Run the step, on trainer.step() and trainer.batch().
///       trainer.endStep(loss);
///       if (trainer.wantsScore())
///         trainer.score(value);
///     }
///     trainer.finish();
///
/// Any call may throw `tl::Fault`. With a checkpoint file, SIGINT and SIGTERM are held back until the state is saved.
class Trainer {
public:
  Trainer(Options options, Job job);
  ~Trainer();
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  bool beginStep() { return stepsDone < nextPause || pause(); }
  /// How many steps have ended.
  int64_t step() const { return stepsDone; }
  /// This step's positions among the examples, in rising order.
  std::span<const uint32_t> batch() const {
    const size_t first = batchSize == order.size() ? 0 : static_cast<size_t>(stepsDone - epochStart) * batchSize;
    return std::span(order).subspan(first, std::min(batchSize, order.size() - first));
  }
  void endStep(double loss) {
    if (!std::isfinite(loss) || isLogged)
      record(loss);
    lossSum += loss;
    ++stepsDone;
  }
  bool wantsScore() const { return stepsDone == nextScore; }
  void score(double value);
  /// Leaves the parameters that the program's answers should see.
  void finish();

private:
  /// Does all that need not be done at every step; false once training is over.
  bool pause();
  void record(double loss);

  int64_t stepsDone = 0;
  int64_t nextPause = 0;
  int64_t nextScore = -1;
  int64_t epochStart = 0;
  double lossSum = 0;
  bool isLogged = false;
  size_t batchSize = 0;
  /// The batches of this epoch, end to end.
  std::vector<uint32_t> order;

  struct Run;
  std::unique_ptr<Run> run;
};

} // namespace tl::training
