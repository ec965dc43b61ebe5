// `latent_gamma` on relations, and its gradient.
#include "runtime/primitives/operands.h"
#include "runtime/primitives/primitives.h"

#include <fmt/format.h>

#include <cmath>

namespace tl::runtime {
namespace {

using storage::Id;

/// The values of an interval or a unary relation, in the order of their positions.
Numbering valuesOf(Session& session, uint32_t range) {
  if (session.manifest.tensors[range].built.empty()) {
    const int64_t length = session.slots[secondSlot(range)];
    Numbering values(length);
    for (int64_t position = 0; position < length; ++position)
      values.add(session.integers.intern(session.slots[firstSlot(range)] + position));
    return values;
  }
  const SortedTuples tuples(session, range);
  Numbering values(tuples.count);
  for (size_t position = 0; position < tuples.count; ++position)
    values.add(tuples[position][0]);
  return values;
}

std::optional<size_t> stepsOf(Session& session, const PrimitiveCall& call) {
  if (call.steps == none)
    return std::nullopt;
  double steps = 0;
  session.withValues(call.steps, [&](const auto* value) { steps = *value; });
  if (steps != std::clamp(std::floor(steps), 0.0, double(horn::Oracle::maxSteps)))
    horn::refuse(fmt::format("'steps' must be an integer from 0 to {}, but is {}", horn::Oracle::maxSteps, steps));
  return size_t(steps);
}

} // namespace

void computeGamma(Session& session, const PrimitiveCall& call) {
  std::vector<Numbering> ranges;
  for (const uint32_t range : call.ranges)
    ranges.push_back(valuesOf(session, range));
  const size_t scenarios = ranges.size() == 1 ? 1 : ranges.front().ids().size();
  const auto label = [&](size_t axis, size_t position) {
    const Id id = ranges[axis].ids()[position];
    return session.manifest.tensors[call.result].axisIsSymbol[axis] ? fmt::format("'{}'", session.symbols.text(id))
                                                                    : std::to_string(session.integers.valueOf(id));
  };
  horn::Oracle& oracle =
      HornProgram::of(session, call)
          .oracle(ranges.back(), call.hasPaperConstants ? horn::Constants::Paper : horn::Constants::Scaled);
  oracle.memory = session.memory.limit - std::min(session.memory.limit, session.memory.used());
  oracle.describe = [&](size_t atom, size_t scenario) {
    return "atom " + label(ranges.size() - 1, atom) + (ranges.size() == 1 ? "" : " of scenario " + label(0, scenario));
  };
  std::optional<size_t> steps = stepsOf(session, call);
  session.withValues(call.result, [&]<class Real>(Real* result) {
    const auto operand = [&](size_t at) { return static_cast<const Real*>(session.values[call.operands[at]].data); };
    if (call.kind == Operator::Gamma || !steps)
      steps = oracle.run(operand(2), scenarios, steps, result, session.threads);
    if (call.kind == Operator::GammaGradient)
      oracle.gradient(operand(2), scenarios, *steps, operand(3), result, session.threads);
  });
}

} // namespace tl::runtime
