#include "ir/plan/nests.h"

#include "ir/passes/overview.h"

#include <cmath>

namespace tl::plan {

NestWriter::NestWriter(KernelWriter& writer, Progress& progress, const Scope& outer)
    : scope(outer), writer(writer), progress(progress), ensured(*outer.ensured, always()),
      assumed(*outer.assumed, always()) {
  scope.ensured = &ensured;
  scope.assumed = &assumed;
  placeTests(false);
}

void NestWriter::ensure(const Expr& condition) {
  ensured.add(condition);
  assumed.add(condition);
}

void NestWriter::descend() {
  const Loops& loops = progress.loops;
  const Exprs scanned = nest.steps.empty() ? Exprs() : nest.steps.back().atoms;
  for (size_t position = 0; position < loops.join.atoms.size(); ++position) {
    const Expr& atom = loops.join.atoms[position];
    const TrieUse& trie = progress.tries[position];
    size_t depth = 0;
    while (depth < trie.order.size() && isSubset(atom[trie.order[depth]]->free, scope.bound))
      ++depth;
    const bool isOnlyTest = !overlaps(atom->free, loops.join.unknown);
    size_t& passed = progress.depths[position];
    if (passed != SIZE_MAX ? depth <= passed : depth == 0 && !isOnlyTest && !isDelta(atom))
      continue;
    passed = depth;
    const Expr prefix = writer.context.atom(trie, atom->operands, depth);
    const Expr lowered = mapOperands(prefix, [&](const Expr& operand) { return writer.value(operand, scope); });
    if (overlaps(prefix->free, scope.tiled)) {
      nest.mask = nest.mask * lowered;
      masked.emplace();
      continue;
    }
    // An intersection gives the ids, but not the rows below them nor their positions.
    const bool givesAll = scanned.size() == 1 || (depth == trie.order.size() && !trie.isNumbered);
    if (std::ranges::count(scanned, lowered) == 0 || !givesAll)
      test(lowered);
    ensure(exists(atom->free - prefix->free, access(atom->tensor, Type::Condition, atom->operands)));
  }
}

void NestWriter::placeTests(bool evenIfFaulty) {
  const auto place = [&](const auto& isDue) {
    for (size_t position = 0; position < progress.pending.size(); ++position) {
      const Expr condition = progress.pending[position];
      if (!isSubset(condition->free, scope.bound) || !isDue(condition))
        continue;
      progress.pending.erase(progress.pending.begin() + std::ptrdiff_t(position--));
      if (ensured.implies(condition))
        continue;
      const Expr lowered = writer.condition(condition, scope);
      if (overlaps(condition->free, scope.tiled)) {
        nest.mask = nest.mask * lowered;
        masked.insert(widened.contains(condition) ? std::optional(widened.at(condition)) : std::nullopt);
        assumed.add(condition);
      } else {
        test(lowered);
        ensure(condition);
      }
    }
  };
  descend();
  place([](const Expr& condition) { return isComparison(condition) && !mayFault(condition); });
  place([](const Expr& condition) { return !mayFault(condition); });
  place([&](const Expr&) { return evenIfFaulty; });
}

void NestWriter::markFringe() {
  if (const std::optional<size_t> loop = masked.size() == 1 ? *masked.begin() : std::nullopt)
    nest.steps[*loop].hasFringe = nest.steps[*loop].tile.width() == 1;
}

void NestWriter::setBounds(Step& step) {
  Bounds bounds;
  Exprs used;
  for (const bool takesFaulty : {false, true})
    for (const Expr& condition : progress.pending)
      if (condition.uses(step.index) && isSubset(condition->free - IndexSet{step.index}, scope.bound) &&
          (takesFaulty ? !bounds.isComplete() && mayFault(condition)
                       : !mayFault(condition) || condition->free.size() == 1) &&
          bounds.add(condition, step.index)) {
        if (overlaps(condition->free, scope.tiled))
          widened.emplace(condition, nest.steps.size());
        else
          used.push_back(condition);
      }
  for (const Expr& bound : bounds.lower)
    step.lower.push_back(writer.value(bound, scope));
  for (const Expr& bound : bounds.upper)
    step.upper.push_back(writer.value(bound, scope));
  for (const Expr& condition : used) {
    std::erase(progress.pending, condition);
    ensure(condition);
  }
}

Exprs NestWriter::sourcesOf(const Binder& binder) const {
  Exprs prefixes;
  for (const size_t source : binder.sources) {
    const size_t depth = progress.depths[source] == SIZE_MAX ? 0 : progress.depths[source];
    const Expr prefix =
        writer.context.atom(progress.tries[source], progress.loops.join.atoms[source]->operands, depth + 1);
    prefixes.push_back(mapOperands(prefix, [&](const Expr& operand) { return writer.value(operand, scope); }));
  }
  return prefixes;
}

bool NestWriter::isBare(const Binder& binder) const {
  const auto usesIndex = [&](const Expr& expr) { return expr.uses(binder.index); };
  return binder.kind == Step::Kind::Scan && progress.pending.empty() &&
         size_t(std::ranges::count_if(progress.loops.join.atoms, usesIndex)) == binder.sources.size() &&
         std::ranges::all_of(sourcesOf(binder), [&](const Expr& prefix) {
           return prefix->operands.size() == writer.context.program[prefix->tensor].rank();
         });
}

void NestWriter::bind(const Binder& binder) {
  Step step{.kind = binder.kind, .index = binder.index, .iterations = binder.iterations};
  if (binder.kind == Step::Kind::Scan) {
    step.atoms = sourcesOf(binder);
  } else if (binder.kind == Step::Kind::Count) {
    setBounds(step);
  } else {
    const Expr equality = progress.loops.join.tests[binder.sources.front()];
    step.expr = writer.value(solutionFor(binder.index, equality).value(), scope);
    step.isSought = std::ranges::count(equality->operands, variable(binder.index)) == 0 ||
                    freeIndices(progress.loops.join.atoms).contains(binder.index);
    std::erase(progress.pending, equality);
    ensure(equality);
  }
  nest.steps.push_back(std::move(step));
  scope.bound.insert(binder.index);
  placeTests(false);
}

void NestWriter::loop(const Dimension& dimension, Tile tile) {
  Step step = dimension.loop;
  step.tile = tile;
  step.iterations = std::ceil(dimension.length / tile.width());
  if (step.kind == Step::Kind::Count)
    setBounds(step);
  else
    ensure(dimension.atom);
  nest.steps.push_back(std::move(step));
  scope.bound = scope.bound | dimension.indices;
  if (tile.width() > 1)
    scope.tiled = scope.tiled | dimension.indices;
  placeTests(false);
}

bool isOrderSensitive(Reducer reducer, const Expr& value) {
  const auto isWhole = [](const Expr& factor) {
    return factor->type != Type::Real || isComparison(factor) ||
           (factor.is(Op::Real) && std::floor(factor->real) == factor->real);
  };
  return (reducer == Reducer::Sum || reducer == Reducer::Product) && !std::ranges::all_of(factorsOf(value), isWhole);
}

} // namespace tl::plan
