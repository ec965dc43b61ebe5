#include "runtime/horn/oracle.h"

#include "runtime/horn/constants.h"
#include "runtime/horn/oracle_block.h"
#include "runtime/processor.h"

#include <cmath>
#include <utility>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace tl::horn {
namespace {

#if defined(__x86_64__)
// The runtime is built for any x86-64, so the job is inlined whole into a copy for each vector width.
[[gnu::target("avx512f,avx512vl,avx512dq,fma"), gnu::flatten]] void withAvx512(auto& job) {
  job();
}
[[gnu::target("avx2,fma"), gnu::flatten]] void withAvx2(auto& job) {
  job();
}
[[gnu::flatten]] void withSse2(auto& job) {
  job();
}

void withWidestVectors(auto job) {
  // Closed gates give many denormals, each of which can cost a hundred cycles.
  struct FlushToZero {
    unsigned before = _mm_getcsr();
    FlushToZero() { _mm_setcsr(before | _MM_FLUSH_ZERO_ON); }
    ~FlushToZero() { _mm_setcsr(before); }
  } guard;
  if (processorLacks("avx2") || processorLacks("fma"))
    withSse2(job);
  else if (processorLacks("avx512vl") || processorLacks("avx512dq"))
    withAvx2(job);
  else
    withAvx512(job);
}
#else
[[gnu::flatten]] void withWidestVectors(auto job) {
  job();
}
#endif

/// For each atom, the lanes in which the rules can derive it from the atoms that did not start at zero.
class Support {
public:
  Support(const OracleLayers& layers, const auto& block)
      : layers(layers), atoms(layers.routing.offsets.size()), rules(layers.firing.offsets.size()) {
    for (size_t atom = 0; atom < atoms.size(); ++atom)
      atoms[atom] = block.lanesAbove(atom, 0);
  }

  uint32_t operator[](size_t atom) const { return atoms[atom]; }

  void step() {
    if (isComplete)
      return;
    std::fill(rules.begin(), rules.end(), UINT32_MAX);
    for (auto [atom, rule] : layers.firing.links)
      rules[rule] &= atoms[atom];
    uint32_t news = 0;
    for (auto [rule, atom] : layers.routing.links) {
      news |= rules[rule] & ~atoms[atom];
      atoms[atom] |= rules[rule];
    }
    isComplete = news == 0;
  }

private:
  const OracleLayers& layers;
  std::vector<uint32_t> atoms, rules;
  bool isComplete = false;
};

[[noreturn, gnu::noinline]] void refuseSteps(size_t steps, const std::string& element, Constants constants) {
  refuse("LatentGamma is past its window: within " + std::to_string(steps) + " steps the gates' leak lifts " + element +
         " above 1/2, though the rules do not derive it; use fewer steps" +
         (constants == Constants::Paper ? " or the scaled constants" : ""));
}

void requireSteps(size_t steps) {
  if (steps > Oracle::maxSteps)
    refuse("LatentGamma takes at most " + std::to_string(Oracle::maxSteps) + " steps");
}

template <typename Real>
void requireStates(const Real* rows, size_t first, size_t count, size_t atomCount, const Oracle::Describer& describe) {
  auto isState = [](Real value) { return (value >= Real(-stateSlack)) & (value <= Real(1 + stateSlack)); };
  const Real* begin = rows + first * atomCount;
  const Real* end = begin + count * atomCount;
  if (std::count_if(begin, end, isState) == end - begin)
    return;
  size_t at = std::find_if_not(begin, end, isState) - rows;
  refuse("LatentGamma needs states from 0 to 1, but " + describe(at % atomCount, at / atomCount) + " is " +
         std::to_string(rows[at]));
}

} // namespace

OracleLayers::OracleLayers(const Rules& rules, Constants constants) {
  // A rule with several heads is split, since they would share its weight. Constraints are left out.
  size_t links = 0;
  for (size_t rule = 0; rule < rules.size(); ++rule)
    links += rules.heads(rule).size() * (rules.body(rule).size() + 1);
  if (links > maxOccurrences)
    refuse("with a rule for each head, this program has more than " + std::to_string(maxOccurrences) +
           " atoms in its rules, which is too many for LatentGamma");
  std::vector<double> rulesForAtom(rules.atomCount());
  double longestBody = 1;
  double mostRules = 1;
  for (size_t rule = 0; rule < rules.size(); ++rule)
    for (Atom head : rules.heads(rule)) {
      auto part = uint32_t(firing.offsets.size());
      auto bodySize = double(rules.body(rule).size());
      for (Atom atom : rules.body(rule))
        firing.links.push_back({atom, part});
      firing.offsets.push_back(0.5 - bodySize);
      routing.links.push_back({part, head});
      longestBody = std::max(longestBody, bodySize);
      mostRules = std::max(mostRules, ++rulesForAtom[head]);
    }

  double atoms = std::max(double(rules.atomCount()), 1.0);
  auto grown = [&](Growth growth, double size) {
    return growth.base + (constants == Constants::Scaled ? growth.rate * std::log(size) : 0);
  };
  double eta = grown(bodyLogit, atoms);
  double psi = grown(headLogit, atoms);
  double sharpness = grown(horn::sharpness, mostRules);
  double ruleWeight = grown(ruleGain, longestBody) * confidence * sigmoid(confidenceLogit);

  firing.leak = sharpness * sigmoid(-eta);
  firing.gain = sharpness * sigmoid(eta) - firing.leak;
  for (double& offset : firing.offsets)
    offset *= sharpness / firing.gain;

  routing.leak = ruleWeight / (std::exp(psi) + atoms - 1);
  routing.gain = routing.leak * std::expm1(psi);
  double fired = ruleWeight * sigmoid(sharpness / 2);
  double unfired = ruleWeight * sigmoid(-sharpness / 2);
  routing.offsets = std::move(rulesForAtom);
  for (double& offset : routing.offsets)
    offset = -(offset > 0 ? (fired + offset * unfired) / 2 : biasWithoutRules) / routing.gain;
}

template <typename Real, typename Job>
void Oracle::forEachBlock(const Real* state, size_t scenarios, size_t tapeSteps, ThreadPool& pool, Job job) {
  workspaces.resize(std::max<size_t>(workspaces.size(), pool.size()));
  auto runAs = [&]<typename Block>(std::type_identity<Block>) {
    pool.run((scenarios + Block::lanes - 1) / Block::lanes, [&](unsigned worker, size_t index) {
      size_t first = index * Block::lanes;
      size_t count = std::min(Block::lanes, scenarios - first);
      LargeVector<std::byte>& workspace = workspaces[worker];
      if (size_t bytes = Block::bytesNeeded(layers, tapeSteps); workspace.size() < bytes) {
        workspace = LargeVector<std::byte>();
        workspace.resize(bytes);
      }
      withWidestVectors([&] {
        requireStates(state, first, count, atomCount(), describe);
        Block block(layers, workspace.data());
        block.load(state + first * atomCount(), count);
        job(block, first, count);
      });
    });
  };

  using Wide = OracleBlock<Real, vectorWidth<Real>>;
  using Narrow = OracleBlock<Real, 1>;
  constexpr double largestWideWorkspace = 0x1p30;
  constexpr double largestWorkspace = 0x1p34;
  double copies = double(tapeSteps) + 1;
  if (double(Narrow::bytesNeeded(layers, 0)) * copies > largestWorkspace)
    refuse("the gradient of " + std::to_string(tapeSteps) + " steps of LatentGamma would need more than 16 GiB");
  const double share = double(memory) / double(std::clamp<size_t>(scenarios, 1, pool.size()));
  if (double(Narrow::bytesNeeded(layers, tapeSteps)) > share)
    refuse("LatentGamma needs more than the " + std::to_string(memory >> 20) +
           " MB of memory that are left; --memory sets the limit");
  if (scenarios * 2 >= Wide::lanes && double(Wide::bytesNeeded(layers, 0)) * copies <= largestWideWorkspace &&
      double(Wide::bytesNeeded(layers, tapeSteps)) <= share)
    runAs(std::type_identity<Wide>());
  else
    runAs(std::type_identity<Narrow>());
}

template <typename Real>
size_t Oracle::run(const Real* state, size_t scenarios, std::optional<size_t> steps, Real* result, ThreadPool& pool) {
  constexpr size_t quietSteps = 4;
  requireSteps(steps.value_or(0));
  // Blocks settle at different times. They are run again until all stop together, so that the split does not matter.
  for (size_t least = steps.value_or(quietSteps);;) {
    std::vector<size_t> taken(scenarios);
    forEachBlock(state, scenarios, 0, pool, [&](auto& block, size_t first, size_t count) {
      uint32_t usedLanes = (1U << count) - 1;
      auto countTrue = [&] {
        size_t total = 0;
        for (size_t atom = 0; atom < atomCount(); ++atom)
          total += std::popcount(block.lanesAbove(atom, 0.5) & usedLanes);
        return total;
      };
      Support support(layers, block);
      size_t trueCount = steps ? 0 : countTrue();
      size_t end = least;
      for (size_t done = 1; done <= end; ++done) {
        block.template step<false>(0);
        support.step();
        if (size_t now = steps ? 0 : countTrue(); std::exchange(trueCount, now) != now)
          end = std::max(end, done + quietSteps);
        // States only rise, so the last check decides. The others refuse a far too large count early.
        constexpr size_t stepsBetweenChecks = 64;
        for (size_t atom = 0; (done == end || done % stepsBetweenChecks == 0) && atom < atomCount(); ++atom)
          if (uint32_t leaked = block.lanesAbove(atom, 0.5) & usedLanes & ~support[atom])
            refuseSteps(done, describe(atom, first + std::countr_zero(leaked)), constants);
      }
      block.store(result + first * atomCount(), count);
      std::fill_n(&taken[first], count, end);
    });
    if (taken.empty())
      return least;
    auto [earliest, latest] = std::ranges::minmax(taken);
    if (earliest == latest)
      return latest;
    least = latest;
  }
}

template <typename Real>
void Oracle::gradient(const Real* state, size_t scenarios, size_t steps, const Real* ofResult, Real* ofState,
                      ThreadPool& pool) {
  requireSteps(steps);
  forEachBlock(state, scenarios, steps, pool, [&](auto& block, size_t first, size_t count) {
    for (size_t step = 0; step < steps; ++step)
      block.template step<true>(step);
    block.load(ofResult + first * atomCount(), count);
    for (size_t step = steps; step-- > 0;)
      block.stepBack(step);
    block.store(ofState + first * atomCount(), count);
  });
}

template size_t Oracle::run(const float*, size_t, std::optional<size_t>, float*, ThreadPool&);
template size_t Oracle::run(const double*, size_t, std::optional<size_t>, double*, ThreadPool&);
template void Oracle::gradient(const float*, size_t, size_t, const float*, float*, ThreadPool&);
template void Oracle::gradient(const double*, size_t, size_t, const double*, double*, ThreadPool&);

} // namespace tl::horn
