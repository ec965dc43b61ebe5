#include "ir/equations/reach.h"

#include "ir/equations/strata.h"

#include <algorithm>

namespace tl::ir {
namespace {

bool containsAny(const std::set<TensorId>& set, const auto& tensors) {
  return std::ranges::any_of(tensors, [&](TensorId tensor) { return set.contains(tensor); });
}

} // namespace

std::set<TensorId> dependentsOf(const Program& program, std::set<TensorId> sources) {
  const auto dependencies = dependenciesOf(program);
  for (const Stratum& stratum : stratify(program))
    if (std::ranges::any_of(stratum.tensors, [&](TensorId tensor) {
          return sources.contains(tensor) || containsAny(sources, dependencies[static_cast<size_t>(tensor)]);
        }))
      sources.insert(stratum.tensors.begin(), stratum.tensors.end());
  return sources;
}

std::set<TensorId> neededFor(const Program& program, std::set<TensorId> roots, const std::set<TensorId>& given) {
  const auto dependencies = dependenciesOf(program);
  const std::vector<Stratum> strata = stratify(program);
  for (auto stratum = strata.rbegin(); stratum != strata.rend(); ++stratum) {
    if (!containsAny(roots, stratum->tensors) || containsAny(given, stratum->tensors))
      continue;
    for (const TensorId tensor : stratum->tensors) {
      const std::set<TensorId>& sources = dependencies[static_cast<size_t>(tensor)];
      roots.insert(tensor);
      roots.insert(sources.begin(), sources.end());
    }
  }
  return roots;
}

void dropNeedlessTraining(Program& program, const std::set<TensorId>& roots) {
  const auto changes = [&](TensorId tensor) {
    return program[tensor].isLearned || tensor == program.training->counter;
  };
  if (program.training && std::ranges::none_of(neededFor(program, roots), changes))
    program.training.reset();
}

} // namespace tl::ir
