#include "ir/equations/arrays.h"

#include "ir/equations/presence.h"
#include "ir/equations/strata.h"

#include <algorithm>

namespace tl::ir {
namespace {

bool holdsOnBox(const Program& program, const std::set<TensorId>& arrays, const Expr& condition) {
  const auto inPart = [&](const Expr& part) { return holdsOnBox(program, arrays, part); };
  if (condition.is(Op::Access))
    return arrays.contains(condition->tensor) || program[condition->tensor].interval() != nullptr;
  if (condition.is(Op::Any))
    return std::ranges::any_of(condition->operands, inPart);
  return (condition.is(Op::Multiply) || condition.is(Op::Present) || condition.is(Op::Exists)) &&
         std::ranges::all_of(condition->operands, inPart);
}

} // namespace

bool arePlainIndices(const Exprs& positions) {
  return std::ranges::all_of(positions, [](const Expr& position) { return position.is(Op::Index); }) &&
         freeIndices(positions).size() == positions.size();
}

std::set<TensorId> arraysOf(const Program& program) {
  const Definitions definitions(program);
  std::set<TensorId> arrays;
  const auto hasInterval = [&](const Axis& axis) { return axis.within && program[*axis.within].interval() != nullptr; };
  const auto fillsBox = [&](size_t position) {
    const Equation& equation = program.equations[position];
    return arePlainIndices(equation.indices) && holdsOnBox(program, arrays, presenceOf(equation.body));
  };
  for (const Stratum& stratum : stratify(program))
    for (const TensorId id : stratum.tensors)
      if (const Tensor& tensor = program[id]; tensor.isArray() || tensor.isLearned ||
                                              (!tensor.isRelation && std::ranges::all_of(tensor.axes, hasInterval) &&
                                               std::ranges::any_of(definitions[id], fillsBox)))
        arrays.insert(id);
  return arrays;
}

} // namespace tl::ir
