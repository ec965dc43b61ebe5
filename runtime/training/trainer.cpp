#include "runtime/training/trainer.h"

#include "runtime/fault.h"
#include "runtime/training/checkpoint.h"
#include "runtime/training/curve.h"
#include "runtime/training/interrupts.h"
#include "runtime/training/progress.h"
#include "runtime/training/shuffle.h"

#include <algorithm>
#include <chrono>
#include <fmt/format.h>
#include <numeric>
#include <utility>

namespace tl::training {
namespace {

/// Past this, a real no longer counts by ones.
constexpr int64_t mostSteps = int64_t{1} << 53;
/// The clock and signals are looked at about this often, however short a step is.
constexpr double secondsBetweenLooks = 0.02;
/// Checkpoints take at most this share of the time.
constexpr double checkpointShare = 0.02;

[[noreturn]] void fail(const Job& job, const std::string& message) {
  throw Fault(fmt::format("{}: error: {}", job.place, message));
}

int64_t countOf(const Job& job, const char* option, double value, int64_t least) {
  if (!(value >= static_cast<double>(least) && value <= static_cast<double>(mostSteps)) || std::floor(value) != value)
    fail(job, fmt::format("'{}' is {}, but must be a whole number from {} to 2^53", option, value, least));
  return static_cast<int64_t>(value);
}

int64_t totalStepsOf(const Job& job, int64_t stepsPerEpoch) {
  if (!job.epochs && !job.steps)
    fail(job, "training needs 'epochs' or 'steps', to say how long it goes on");
  const int64_t steps = job.steps ? countOf(job, "steps", *job.steps, 0) : mostSteps;
  if (!job.epochs)
    return steps;
  const int64_t epochs = countOf(job, "epochs", *job.epochs, 0);
  return epochs > steps / stepsPerEpoch ? steps : epochs * stepsPerEpoch;
}

template <class Real>
bool isFinite(const Buffer& buffer) {
  const std::span values(static_cast<const Real*>(buffer.data), buffer.bytes / sizeof(Real));
  return std::ranges::all_of(values, [](Real value) { return std::isfinite(value); });
}

} // namespace

struct Trainer::Run {
  Options options;
  Job job;
  int64_t stepsPerEpoch = 1;
  int64_t totalSteps = 0;
  int64_t epochEnd = 0;
  Standing standing;
  std::optional<Dealer> dealer;
  /// The best parameters so far, end to end.
  std::vector<char> best;
  std::optional<Curve> curve;
  std::optional<Progress> progress;

  /// What a checkpoint holds.
  std::vector<Buffer> saved;
  Identity identity;
  std::optional<HeldInterrupts> interrupts;
  double nextSave = 0;

  std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  double lossSum = 0;
  double lastLook = 0;
  int64_t nextLook = 0;
  int64_t stepsBetweenLooks = 1;

  double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(); }

  void forEachBest(const auto& copy) {
    char* place = best.data();
    for (const Buffer& buffer : job.state)
      if (buffer.isParameter) {
        copy(std::span(static_cast<char*>(buffer.data), buffer.bytes), place);
        place += buffer.bytes;
      }
  }

  void resume(size_t batchSize) {
    identity = {job.fingerprint, options.seed, job.batchSize ? job.examples : 0, batchSize, job.symbols};
    saved = job.state;
    saved.push_back({"the best parameters", best.data(), best.size()});
    if (const auto loaded = loadCheckpoint(options.checkpointPath, identity, saved)) {
      standing = *loaded;
      if (standing.steps > totalSteps)
        throw Fault(fmt::format("{}: error: this checkpoint is at step {}, and the program stops at step {}",
                                options.checkpointPath, standing.steps, totalSteps));
      std::fputs(fmt::format("{}: going on from step {}\n", options.checkpointPath, standing.steps).c_str(), stderr);
    }
    interrupts.emplace();
  }

  void save(int64_t steps) {
    const double before = seconds();
    standing.steps = steps;
    if (curve)
      standing.logBytes = curve->flush();
    saveCheckpoint(options.checkpointPath, identity, standing, saved);
    const double after = seconds();
    nextSave = after + std::max(options.checkpointSeconds, (after - before) / checkpointShare);
  }

  void look(int64_t steps) {
    const double now = seconds();
    const double sinceLook = now - lastLook;
    lastLook = now;
    stepsBetweenLooks = sinceLook < secondsBetweenLooks / 2
                            ? 2 * stepsBetweenLooks
                            : std::max<int64_t>(1, std::llround(static_cast<double>(stepsBetweenLooks) *
                                                                secondsBetweenLooks / sinceLook));
    nextLook = steps + stepsBetweenLooks;
    progress->update({now, steps, lossSum});
    if (curve)
      curve->flush();
    if (!interrupts)
      return;
    // The first look saves too, so that a file that cannot be written is found out before the long run.
    const bool isInterrupted = HeldInterrupts::isPending();
    if (isInterrupted || now >= nextSave)
      save(steps);
    if (!isInterrupted)
      return;
    progress->endLine();
    const std::string note =
        fmt::format("{}: saved at step {}; the same command goes on from there\n", options.checkpointPath, steps);
    std::fputs(note.c_str(), stderr);
    interrupts.reset();
    fail(job, "training was interrupted");
  }
};

Trainer::Trainer(Options options, Job given) : run(std::make_unique<Run>(std::move(options), std::move(given))) {
  const Job& job = run->job;
  if (job.batchSize) {
    if (job.examples == 0)
      fail(job, fmt::format("'{}' has no examples to deal into batches", job.lossName));
    if (job.examples > UINT32_MAX)
      fail(job, fmt::format("'{}' has {} examples, and batches take at most 2^32 - 1", job.lossName, job.examples));
    batchSize = std::min(job.examples, static_cast<size_t>(countOf(job, "batch", *job.batchSize, 1)));
    run->stepsPerEpoch = static_cast<int64_t>((job.examples + batchSize - 1) / batchSize);
    order.resize(job.examples);
    std::iota(order.begin(), order.end(), 0);
    if (run->stepsPerEpoch > 1)
      run->dealer.emplace(job.examples, batchSize, run->options.seed);
  }
  run->totalSteps = totalStepsOf(job, run->stepsPerEpoch);
  for (const Buffer& buffer : job.state)
    if (job.isScored && buffer.isParameter)
      run->best.resize(run->best.size() + buffer.bytes);
  if (!run->options.checkpointPath.empty())
    run->resume(batchSize);
  stepsDone = nextPause = run->standing.steps;
  isLogged = !run->options.logPath.empty();
  if (isLogged)
    run->curve.emplace(run->options.logPath, run->standing.logBytes, job.isScored, job.precision);
  run->progress.emplace(stderr, job.lossName, stepsDone, run->totalSteps, run->stepsPerEpoch);
}

Trainer::~Trainer() = default;

bool Trainer::pause() {
  run->lossSum += lossSum;
  const int64_t nextPlot = run->progress->plot(stepsDone, std::exchange(lossSum, 0));
  if (stepsDone == run->totalSteps)
    return false;
  if (stepsDone >= run->nextLook)
    run->look(stepsDone);
  nextPause = std::min(run->nextLook, nextPlot);
  if (!run->dealer && !run->job.isScored)
    return true;
  if (stepsDone >= run->epochEnd) {
    const int64_t epoch = stepsDone / run->stepsPerEpoch;
    epochStart = epoch * run->stepsPerEpoch;
    run->epochEnd = std::min(epochStart + run->stepsPerEpoch, run->totalSteps);
    if (run->dealer)
      run->dealer->deal(epoch, order);
    if (run->job.isScored)
      nextScore = run->epochEnd;
  }
  nextPause = std::min(nextPause, run->epochEnd);
  return true;
}

void Trainer::record(double loss) {
  if (run->curve)
    run->curve->addStep(stepsDone, stepsDone / run->stepsPerEpoch, loss);
  if (std::isfinite(loss))
    return;
  if (run->curve)
    run->curve->flush();
  const char* what = std::isnan(loss) ? "NaN" : "infinite";
  if (stepsDone == 0)
    fail(run->job, fmt::format("'{}' is {} before any training: look for a logarithm of 0, a division by 0 or a NaN in "
                               "the data",
                               run->job.lossName, what));
  fail(run->job,
       fmt::format("'{}' turned {} at step {}: try a lower 'rate', or 'clip'", run->job.lossName, what, stepsDone));
}

void Trainer::score(double value) {
  if (run->curve)
    run->curve->addScore(value);
  if (std::isnan(value) || value <= run->standing.bestScore)
    return;
  run->standing.bestScore = value;
  run->forEachBest([](std::span<char> parameter, char* best) { std::ranges::copy(parameter, best); });
}

void Trainer::finish() {
  run->progress->finish({run->seconds(), stepsDone, run->lossSum});
  if (run->curve)
    run->curve->flush();
  // No loss has yet seen the last update.
  for (const Buffer& buffer : run->job.state)
    if (buffer.isParameter && !(run->job.precision == 32 ? isFinite<float>(buffer) : isFinite<double>(buffer)))
      fail(run->job, fmt::format("training on '{}' left '{}' NaN or infinite: try a lower 'rate', or 'clip'",
                                 run->job.lossName, buffer.name));
  if (run->interrupts)
    run->save(stepsDone);
  run->interrupts.reset();
  if (!std::isnan(run->standing.bestScore))
    run->forEachBest(
        [](std::span<char> parameter, char* best) { std::copy_n(best, parameter.size(), parameter.data()); });
}

} // namespace tl::training
