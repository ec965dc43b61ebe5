#include "ir/plan/effects.h"

#include <algorithm>

namespace tl::plan {
namespace {

/// Stands for all that is listed for the runtime, which stays in order.
constexpr auto sinks = TensorId(runtime::none);

void addModes(const Context& context, TensorId tensor, Effects& effects) {
  for (const Mode& mode : context.catalogue.layouts.at(tensor).modes)
    effects.reads.insert(mode.relation);
}

void addRead(const Context& context, const Expr& part, Effects& effects) {
  effects.isBarrier = effects.isBarrier || part.is(Op::Concatenate) || part.is(Op::Extern);
  if (part.is(Op::Bounded)) {
    const Interval& range = context.plan.ranges.at({part->tensor, part->integer});
    for (const Expr& bound : {range.begin, range.end})
      visit(bound, [&](const Expr& inner) { addRead(context, inner, effects); });
  } else if (part->namesTensor()) {
    effects.reads.insert(context.plan.storageOf(part->tensor));
  }
  if (isRealAccess(part))
    addModes(context, part->tensor, effects);
}

void add(Effects& effects, const Effects& more) {
  effects.reads.insert(more.reads.begin(), more.reads.end());
  effects.writes.insert(more.writes.begin(), more.writes.end());
  effects.isBarrier = effects.isBarrier || more.isBarrier;
}

} // namespace

Effects effectsOf(const Context& context, const Kernel& kernel) {
  using Action = Kernel::Action;
  Effects effects;
  visit(kernel, [&](const Expr& part) { addRead(context, part, effects); });
  if (kernel.action == Action::Assign || kernel.action == Action::Combine || kernel.action == Action::Total)
    effects.writes.insert(context.plan.storageOf(kernel.target->tensor));
  else if (kernel.action == Action::Insert || kernel.action == Action::InsertAll)
    effects.writes.insert(kernel.fresh->tensor);
  else if (kernel.action == Action::Emit)
    effects.writes.insert(sinks);
  else
    effects.isBarrier = true;
  return effects;
}

Effects effectsOf(const Context& context, const Statement& statement) {
  using Kind = Statement::Kind;
  if (statement.kind == Kind::Run)
    return effectsOf(context, context.plan.kernels[statement.number]);
  Effects effects;
  for (const Expr& expr : statement.exprs)
    visit(expr, [&](const Expr& part) { addRead(context, part, effects); });
  switch (statement.kind) {
  case Kind::Allocate:
  case Kind::Fill: addModes(context, statement.tensor, effects); [[fallthrough]];
  case Kind::Measure:
  case Kind::Release:
  case Kind::Seal: effects.writes.insert(context.plan.storageOf(statement.tensor)); break;
  case Kind::Steps:
  case Kind::Blocks:
    effects.isBarrier = statement.number != runtime::none;
    for (const Statement& inner : statement.body)
      add(effects, effectsOf(context, inner));
    break;
  default: effects.isBarrier = true;
  }
  return effects;
}

Precedence::Precedence(std::span<const Effects> effects) : before(effects.size()), after(effects.size()) {
  // With all that precedes them: the last statement to write each tensor, and all that have touched it.
  std::map<TensorId, Set> writers, users;
  for (size_t position = 0; position < effects.size(); ++position) {
    for (const TensorId read : effects[position].reads)
      before[position] |= writers[read];
    for (const TensorId written : effects[position].writes)
      before[position] |= users[written];
    const Set closed = Set(before[position]).set(position);
    for (const TensorId read : effects[position].reads)
      users[read] |= closed;
    for (const TensorId written : effects[position].writes)
      users[written] = writers[written] = closed;
    for (size_t earlier = 0; earlier < position; ++earlier)
      after[earlier][position] = before[position][earlier];
  }
}

bool Precedence::canGather(const Set& members) const {
  Set earlier;
  Set later;
  for (size_t position = 0; position < before.size(); ++position)
    if (members[position]) {
      earlier |= before[position];
      later |= after[position];
    }
  return (earlier & later & ~members).none();
}

} // namespace tl::plan
