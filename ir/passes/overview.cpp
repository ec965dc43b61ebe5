#include "ir/passes/overview.h"

#include <algorithm>
#include <cmath>

namespace tl::ir {
namespace {

constexpr double usualRounds = 50;
constexpr double usualSteps = 1000;

std::set<TensorId> loopTensors(const Program& program) {
  if (!program.loop)
    return {};
  const TrainingLoop& loop = *program.loop;
  std::set<TensorId> tensors{loop.counter, loop.loss};
  for (const TrainingLoop::Update& update : loop.updates)
    tensors.insert({update.state, update.next});
  for (const std::optional<TensorId>& tensor : {loop.epochs, loop.steps, loop.best})
    if (tensor)
      tensors.insert(*tensor);
  if (loop.batching)
    tensors.insert({loop.batching->examples, loop.batching->size, loop.batching->batch});
  return tensors;
}

} // namespace

bool isState(const Program& program, TensorId tensor) {
  const std::optional<TrainingLoop>& loop = program.loop;
  return program[tensor].isLearned ||
         (loop && (tensor == loop->counter || (loop->batching && tensor == loop->batching->batch)));
}

std::set<TensorId> rootsOf(const Program& program) {
  std::set<TensorId> roots = loopTensors(program);
  for (const Query& query : program.queries) {
    roots.insert(query.tensor);
    for (const Expr& position : query.indices)
      collectTensors(position, roots);
  }
  for (const Output& output : program.outputs)
    roots.insert(output.tensor);
  return roots;
}

std::set<TensorId> pinnedTensors(const Program& program) {
  std::set<TensorId> pinned = loopTensors(program);
  pinned.insert(program.stops.begin(), program.stops.end());
  for (const Output& output : program.outputs)
    pinned.insert(output.tensor);
  for (const Query& query : program.queries)
    for (const Expr& position : query.indices)
      collectTensors(position, pinned);
  for (const Check& check : program.checks) {
    collectTensors(check.violation, pinned);
    for (const Expr& argument : check.arguments)
      collectTensors(argument, pinned);
  }
  for (const TensorId id : program.ids()) {
    if (program[id].isLearned)
      pinned.insert(id);
    for (const TensorId input : program[id].primitiveInputs())
      pinned.insert(input);
    for (const Axis& axis : program[id].axes)
      if (axis.within)
        pinned.insert(*axis.within);
    if (const Interval* interval = program[id].interval())
      for (const Expr& bound : {interval->begin, interval->end})
        collectTensors(bound, pinned);
  }
  for (const Equation& equation : program.equations)
    if (equation.body.is(Op::Gradient))
      collectTensors(equation.body, pinned);
  return pinned;
}

void inheritChecks(Program& program, TensorId from, TensorId to) {
  for (size_t position = 0, count = program.checks.size(); position < count; ++position) {
    Check check = program.checks[position];
    const auto isCopy = [&](const Check& other) { return other.subject == to && other.violation == check.violation; };
    if (check.subject != from || std::ranges::any_of(program.checks, isCopy))
      continue;
    check.subject = to;
    program.checks.push_back(std::move(check));
  }
}

bool mayFault(const Expr& expr) {
  return containsIf(expr, [](const Expr& part) {
    const bool divides = part->type == Type::Integer && (part.is(Op::FloorDivide) || part.is(Op::Modulo));
    return part.is(Op::Whole) || part.is(Op::Bounded) || (divides && integerIn(part[1]).value_or(0) == 0);
  });
}

Dependence::Dependence(const Program& program) : strata(stratify(program)) {
  for (const Stratum& stratum : strata)
    if (stratum.kind != Stratum::Kind::Single)
      for (const TensorId tensor : stratum.tensors)
        cycles[tensor] = &stratum;
  if (!program.loop)
    return;

  const std::vector<std::set<TensorId>> dependencies = dependenciesOf(program);
  const auto readBy = [&](TensorId tensor) -> const auto& { return dependencies[static_cast<size_t>(tensor)]; };
  const auto spread = [&](std::set<TensorId>& reached) {
    const auto isReached = [&](TensorId tensor) { return reached.contains(tensor); };
    for (const Stratum& stratum : strata)
      if (std::ranges::any_of(stratum.tensors,
                              [&](TensorId tensor) { return std::ranges::any_of(readBy(tensor), isReached); }))
        reached.insert(stratum.tensors.begin(), stratum.tensors.end());
  };
  for (const TensorId tensor : program.ids())
    if (isState(program, tensor))
      varying.insert(tensor);
  spread(varying);
  if (program.loop->batching)
    batched.insert(program.loop->batching->batch);
  spread(batched);

  std::vector<TensorId> pending{program.loop->loss};
  for (const TrainingLoop::Update& update : program.loop->updates)
    pending.push_back(update.next);
  while (!pending.empty()) {
    const TensorId tensor = pending.back();
    pending.pop_back();
    if (varies(tensor) && !isState(program, tensor) && inStep.insert(tensor).second)
      pending.insert(pending.end(), readBy(tensor).begin(), readBy(tensor).end());
  }
}

const Stratum* Dependence::cycleOf(TensorId tensor) const {
  const auto found = cycles.find(tensor);
  return found == cycles.end() ? nullptr : found->second;
}

bool Dependence::readsCycle(const Expr& expr, TensorId owner) const {
  const Stratum* cycle = cycleOf(owner);
  return cycle &&
         containsIf(expr, [&](const Expr& part) { return part.is(Op::Access) && cycleOf(part->tensor) == cycle; });
}

bool Dependence::varies(const Expr& expr) const {
  return !varying.empty() && containsIf(expr, [&](const Expr& part) {
    return (part.is(Op::Access) || part.is(Op::LastStep)) && varies(part->tensor);
  });
}

bool Dependence::followsBatch(const Expr& expr) const {
  return !batched.empty() &&
         containsIf(expr, [&](const Expr& part) { return part.is(Op::Access) && batched.contains(part->tensor); });
}

void Dependence::notePart(const Equation& equation, TensorId owner) {
  if (readsCycle(equation.body, owner))
    cycles[equation.target] = cycleOf(owner);
  if (!varies(equation.body))
    return;
  varying.insert(equation.target);
  if (followsBatch(equation.body))
    batched.insert(equation.target);
  if (isInStep(owner))
    inStep.insert(equation.target);
}

double trainingSteps(const Program& program, const Estimates& estimates) {
  if (!program.loop)
    return 1;
  const TrainingLoop& loop = *program.loop;
  const auto valueOf = [&](std::optional<TensorId> scalar) {
    return scalar ? estimates.valueOf(program.access(*scalar, {})).value_or(usualSteps) : HUGE_VAL;
  };
  const double batches =
      loop.batching ? estimates.elements(loop.batching->examples) / estimates.elements(loop.batching->batch) : 1;
  constexpr double mostSteps = 1e9;
  return std::clamp(std::min(valueOf(loop.steps), valueOf(loop.epochs) * batches), 1.0, mostSteps);
}

Overview::Overview(Program& program, const Surveys& surveys, bool isEager)
    : Dependence(program), program(program), estimates(program, surveys, strata), isEager(isEager),
      steps(trainingSteps(program, estimates)) {}

double Overview::repetitionsOf(const Expr& expr, TensorId owner) const {
  const bool eachRound = readsCycle(expr, owner) && cycleOf(owner)->kind == Stratum::Kind::Numeric;
  return (isInStep(owner) && varies(expr) ? steps : 1) * (eachRound ? usualRounds : 1);
}

} // namespace tl::ir
