// The expressions of a kernel.
#include "ir/equations/presence.h"
#include "ir/layout/conditions.h"
#include "ir/plan/nests.h"

namespace tl::plan {
namespace {

Expr productOf(Exprs factors) {
  if (factors.size() <= 1)
    return factors.empty() ? real(1) : factors.front();
  return Expr(Node{.op = Op::Multiply, .type = Type::Real, .operands = std::move(factors)});
}

} // namespace

KernelWriter::KernelWriter(Context& context, TensorId tensor, const Location& location) : context(context) {
  kernel.nests.emplace_back();
  kernel.tensor = tensor;
  kernel.location = location;
  kernel.keys = context.keys;
}

TrieUse KernelWriter::trieFor(const Expr& atom, std::vector<uint32_t> order, bool isNumbered) const {
  using Role = TrieUse::Role;
  const Role role = isDelta(atom) ? Role::Delta : context.growing.contains(atom->tensor) ? Role::Known : Role::Complete;
  return {atom->tensor, role, std::move(order), isNumbered && role == Role::Complete};
}

Progress KernelWriter::start(Loops loops, const Exprs& exprs, bool mustBeSorted) const {
  const std::set<TensorId> modes = modesIn(context.catalogue, exprs);
  Progress progress{.pending = loops.join.tests};
  for (size_t position = 0; position < loops.join.atoms.size(); ++position) {
    const Expr& atom = loops.join.atoms[position];
    progress.tries.push_back(
        trieFor(atom, loops.order.columns[position], mustBeSorted || modes.contains(atom->tensor)));
    progress.depths.push_back(SIZE_MAX);
  }
  progress.loops = std::move(loops);
  return progress;
}

Expr KernelWriter::withValues(const Expr& expr, const Scope& scope) {
  return mapParts(expr, [&](const Expr& operand) { return value(operand, scope); });
}

Expr KernelWriter::element(const Expr& access, const Scope& scope) {
  const Layout& layout = context.catalogue.layouts.at(access->tensor);
  Node node = *withValues(access, scope);
  for (size_t position = 0; position < layout.modes.size(); ++position) {
    const Mode& mode = layout.modes[position];
    if (context.program[mode.relation].interval() == nullptr)
      context.number(mode.relation);
    if (!scope.ensured->implies(context.catalogue.presenceAt(mode.relation, mode.select(access->operands))))
      node.integer |= int64_t(uint64_t{1} << position);
  }
  return Expr(std::move(node));
}

Expr KernelWriter::present(const Expr& expr, const Scope& scope) {
  if (expr->type == Type::Condition)
    return real(1);
  if (expr->type != Type::Real)
    return value(expr, scope);
  const auto firstIsPresent = [&] {
    bool isFirst = true;
    return mapParts(expr, [&](const Expr& operand) {
      return std::exchange(isFirst, false) ? present(operand, scope) : value(operand, scope);
    });
  };
  switch (expr->op) {
  case Op::Access: return element(expr, scope);
  case Op::Reduce: return nested(expr, scope);
  case Op::Negate:
  case Op::Divide: return firstIsPresent();
  case Op::Power: return numberIn(expr[1]) > 0.0 ? firstIsPresent() : withValues(expr, scope);
  case Op::Call: return keepsAbsence(expr->function) ? firstIsPresent() : withValues(expr, scope);
  case Op::Multiply: {
    Exprs factors;
    for (const Expr& factor : expr->operands)
      if (factor->type != Type::Condition)
        factors.push_back(present(factor, scope));
    return productOf(std::move(factors));
  }
  default: return withValues(expr, scope);
  }
}

Expr KernelWriter::guarded(const Expr& expr, const Scope& scope) {
  const Expr guard = simplified(context.catalogue.presence(expr), *scope.assumed);
  if (guard == never())
    return real(0);
  if (guard == always())
    return present(expr, scope);
  const Facts assumed(*scope.assumed, guard);
  return productOf({condition(guard, scope), present(expr, {scope.bound, scope.tiled, scope.ensured, &assumed})});
}

Expr KernelWriter::value(const Expr& expr, const Scope& scope) {
  if (expr->type == Type::Condition)
    return condition(simplified(context.catalogue.guardOf(expr), *scope.assumed), scope);
  if (expr->type != Type::Real)
    return expr->operands.empty() ? expr : withValues(expr, scope);
  if (expr.is(Op::Access) &&
      (context.catalogue.layouts.at(expr->tensor).filter == always() || context.isZeroWhenAbsent(expr->tensor)))
    return element(expr, scope);
  if (expr.is(Op::Reduce) && expr->reducer == Reducer::Sum)
    return nested(expr, scope);
  const bool needsGuard = expr.is(Op::Access) || expr.is(Op::Reduce) || expr.is(Op::Multiply) || expr.is(Op::Divide);
  return needsGuard ? guarded(expr, scope) : withValues(expr, scope);
}

Expr KernelWriter::condition(const Expr& guard, const Scope& scope) {
  if (isAtom(guard)) {
    const Expr lowered = withValues(guard, scope);
    return context.atom(trieFor(guard, context.writtenOrder(guard->tensor), false), lowered->operands);
  }
  if (guard.is(Op::Exists))
    return witness(guard, scope);
  if (!guard.is(Op::Multiply) && !guard.is(Op::Any) && !guard.is(Op::Not))
    return withValues(guard, scope);
  return mapParts(guard, [&](const Expr& operand) { return condition(operand, scope); });
}

Expr KernelWriter::addNest(Nest nest, Op op, Reducer reducer, const Scope& scope) {
  IndexSet used;
  visit(nest, 0, [&](const Expr& part) { used = used | (part->free & scope.bound); });
  kernel.nests.push_back(std::move(nest));
  return Expr(Node{.op = op,
                   .type = op == Op::Reduce ? Type::Real : Type::Condition,
                   .operands = variables({used.begin(), used.end()}),
                   .integer = int64_t(kernel.nests.size() - 1),
                   .reducer = reducer});
}

Expr KernelWriter::witness(const Expr& exists, const Scope& outer) {
  // It is sought for one copy of a tile at a time.
  const Scope scope{outer.bound, {}, outer.ensured, outer.assumed};
  Progress progress =
      start(findLoops(context, {.known = scope.bound, .isBoolean = true}, exists, {}, kernel.tensor), {}, false);
  NestWriter writer(*this, progress, scope);
  for (const Binder& binder : progress.loops.order.binders)
    writer.bind(binder);
  writer.finish();
  if (writer.nest.steps.size() == 1 && writer.nest.steps.front().kind == Step::Kind::Test)
    return writer.nest.steps.front().expr;
  return addNest(std::move(writer.nest), Op::Exists, Reducer::Sum, scope);
}

Loops KernelWriter::loopsOf(const Expr& reduction, const Facts& facts) {
  const Expr guard = simplified(context.catalogue.presence(reduction[0]), facts);
  const IndexSet indices(reduction->indices.begin(), reduction->indices.end());
  if (guard == never())
    return {.join = {.tests = {guard}}};
  return findLoops(context, {.known = (guard->free | reduction->free) - indices, .unknown = indices}, guard,
                   modesIn(context.catalogue, {reduction[0]}), kernel.tensor);
}

Work KernelWriter::workOf(const Loops& loops, size_t firstBinder, std::vector<Dimension> dimensions,
                          const Expr& value) {
  Work work{.dimensions = std::move(dimensions), .value = value};
  IndexSet own;
  for (const Dimension& dimension : work.dimensions)
    own = own | dimension.indices;
  for (const Binder& binder : std::span(loops.order.binders).subspan(firstBinder)) {
    own.insert(binder.index);
    work.count *= std::max(binder.iterations, 1.001);
    for (const Expr& test : loops.join.tests)
      if (binder.kind == Step::Kind::Let && test.uses(binder.index))
        work.rigid = work.rigid | test->free;
  }
  for (const Expr& atom : loops.join.atoms)
    if (overlaps(atom->free, own))
      work.rigid = work.rigid | atom->free;
  std::ranges::copy_if(loops.join.tests, std::back_inserter(work.tests),
                       [&](const Expr& test) { return firstBinder == 0 || overlaps(test->free, own); });
  return work;
}

WorkOf KernelWriter::workOfReductions(const Facts& facts) {
  return [this, &facts](const Expr& reduction) {
    const Loops loops = loopsOf(reduction, facts);
    return workOf(loops, 0, loops.dimensions, substitute(reduction[0], loops.solved));
  };
}

Expr KernelWriter::nested(const Expr& reduction, const Scope& scope) {
  Loops loops = loopsOf(reduction, *scope.assumed);
  if (loops.join.tests == Exprs{never()})
    return real(identityOf(reduction->reducer));
  const Expr body = substitute(reduction[0], loops.solved);
  const auto isDecided = [&](const Dimension& dimension) { return tiling.tiles.contains(dimension.name()); };
  if (scope.tiled.empty() && !std::ranges::all_of(loops.dimensions, isDecided)) {
    Tiling own = tileReduction(context, workOf(loops, 0, loops.dimensions, body), workOfReductions(*scope.assumed));
    tiling.tiles.merge(own.tiles);
    tiling.cycles += own.cycles;
  }
  Progress progress = start(std::move(loops), {body}, isOrderSensitive(reduction->reducer, body));
  return addNest(this->reduction(progress, 0, progress.loops.dimensions, reduction->reducer, body, scope), Op::Reduce,
                 reduction->reducer, scope);
}

Nest KernelWriter::reduction(Progress& progress, size_t firstBinder, std::vector<Dimension> dimensions, Reducer reducer,
                             const Expr& body, const Scope& scope) {
  NestWriter writer(*this, progress, scope);
  const std::vector<Binder>& binders = progress.loops.order.binders;
  const auto isInValue = [&](const Index& index) {
    return std::ranges::any_of(
        factorsOf(body), [&](const Expr& factor) { return factor->type != Type::Condition && factor.uses(index); });
  };
  for (const Binder& binder : std::span(binders).subspan(firstBinder)) {
    if (&binder != &binders.back() || !dimensions.empty() || reducer != Reducer::Sum || isInValue(binder.index) ||
        !writer.isBare(binder))
      writer.bind(binder);
    else
      writer.nest.steps.push_back(
          {.kind = Step::Kind::Tally, .index = binder.index, .atoms = writer.sourcesOf(binder)});
  }
  // Innermost goes the one with lanes, or else the one along which the most reads are near one another.
  const auto nearness = [&](const Dimension& dimension) {
    double score = tiling.of(dimension).lanes > 1 ? 1e6 : std::min(dimension.length, 16.0) / 8;
    visit(body, [&](const Expr& part) {
      if (!isRealAccess(part))
        return;
      const std::vector<Mode>& modes = context.catalogue.layouts.at(part->tensor).modes;
      for (size_t position = 0; position < modes.size(); ++position)
        if (overlaps(freeIndices(modes[position].select(part->operands)), dimension.indices))
          score += double(position + 1) / double(modes.size());
    });
    return score;
  };
  std::ranges::stable_sort(dimensions, {}, nearness);
  for (const Dimension& dimension : dimensions)
    writer.loop(dimension, tiling.of(dimension));
  writer.finish();
  writer.markFringe();
  writer.nest.value = present(body, writer.scope);
  return std::move(writer.nest);
}

} // namespace tl::plan
