// LatentGamma's oracle: smooth forward chaining, with parameters that are set from a Horn program.
#pragma once

#include "runtime/horn/rules.h"
#include "runtime/horn/storage.h"
#include "runtime/threads.h"

#include <functional>
#include <optional>

namespace tl::horn {

/// `Scaled` grow with the program so that it stays exact. The paper's suit only small programs.
enum class Constants { Scaled, Paper };

/// The oracle's two matrices are a constant plus a few entries, so a step costs time linear in the program.
struct OracleLayers {
  struct Link {
    uint32_t source, target;
  };

  /// For each target, `gain` times its offset and linked sources, plus `leak` times all the sources.
  struct Layer {
    std::vector<Link> links;
    std::vector<double> offsets;
    double gain = 0;
    double leak = 0;
  };

  OracleLayers(const Rules& rules, Constants constants);

  /// From atoms to rules, giving what `fire` is the sigmoid of; and from rules to atoms, giving `z`.
  Layer firing, routing;
};

/// States are `scenarios` rows of a value for each atom; `Real` is float or double. One thread uses an oracle at a
/// time. Methods throw tl::Fault for a state outside [0, 1].
class Oracle {
public:
  static constexpr size_t maxSteps = 1000000;

  Oracle(const Rules& rules, Constants constants) : layers(rules, constants), constants(constants) {}

  size_t atomCount() const { return layers.routing.offsets.size(); }

  /// With no `steps`, runs until no atom of any scenario has crossed 1/2 for four steps. Returns the steps taken.
  /// Throws tl::Fault if they go past the window: if an atom passes 1/2 that the non-zero atoms cannot derive.
  /// `result` must not overlap `state`.
  template <typename Real>
  size_t run(const Real* state, size_t scenarios, std::optional<size_t> steps, Real* result, ThreadPool& pool);

  /// From a scalar's gradient with respect to the result of `run`, its gradient with respect to `state`.
  template <typename Real>
  void gradient(const Real* state, size_t scenarios, size_t steps, const Real* ofResult, Real* ofState,
                ThreadPool& pool);

  /// In bytes, for the workspaces of all threads.
  size_t memory = SIZE_MAX;

  /// How a message names an element of the state.
  using Describer = std::function<std::string(size_t atom, size_t scenario)>;
  Describer describe = [](size_t atom, size_t scenario) {
    return "atom " + std::to_string(atom) + " of scenario " + std::to_string(scenario);
  };

private:
  template <typename Real, typename Job>
  void forEachBlock(const Real* state, size_t scenarios, size_t tapeSteps, ThreadPool& pool, Job job);

  OracleLayers layers;
  Constants constants;
  /// For each worker. Kept, since fresh pages would cost as much as a small run.
  std::vector<LargeVector<std::byte>> workspaces;
};

} // namespace tl::horn
