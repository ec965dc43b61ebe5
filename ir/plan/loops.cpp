#include "ir/plan/loops.h"

#include "ir/equations/presence.h"
#include "ir/layout/conditions.h"
#include "ir/passes/overview.h"

#include <fmt/format.h>

namespace tl::plan {
namespace {

bool isHiding(const Expr& factor) {
  return factor.is(Op::Any) || factor.is(Op::Exists);
}

/// The indices to which the factors give finitely many values, once `known` have theirs.
IndexSet givenBy(const Exprs& factors, IndexSet known) {
  const auto hiding = std::ranges::find_if(factors, isHiding);
  if (hiding != factors.end()) {
    const Exprs parts = hiding->is(Op::Any) ? (*hiding)->operands : Exprs{(*hiding)[0]};
    IndexSet inAll = freeIndices(factors) | known;
    for (const Expr& part : parts) {
      Exprs chosen = factors;
      chosen[size_t(hiding - factors.begin())] = part;
      inAll = inAll & givenBy(factorsOf(multiply(chosen)), known);
    }
    return inAll;
  }
  for (size_t before = SIZE_MAX; before != known.size();) {
    before = known.size();
    known = boundIndices(multiply(factors), known);
    for (const Index& index : freeIndices(factors) - known)
      if (boundsOn(index, factors, known).isComplete())
        known.insert(index);
  }
  return known;
}

class LoopFinder {
public:
  LoopFinder(Context& context, Join goal, TensorId owner) : context(context), owner(owner), loops{std::move(goal)} {}

  Loops run(const Expr& guard, const std::set<TensorId>& modes) {
    Join& join = loops.join;
    factors = join.isBoolean ? openedFactors(guard, join.unknown) : factorsOf(guard);
    join.unknown = join.unknown - join.known;
    storeHiddenSources();
    if (!join.isBoolean) {
      solveEqualities();
      openPrefixes(modes);
    }
    for (const Expr& factor : Exprs(factors))
      if (!join.isBoolean && isFreeRelation(factor, modes))
        addRows(factor);
    for (const Expr& factor : factors)
      if (isAtom(factor) && (overlaps(factor->free, join.unknown) || isDelta(factor)) &&
          !overlaps(factor->free, inDimensions))
        join.atoms.push_back(withPlainOperands(factor));
      else
        join.tests.push_back(factor);
    if (join.isBoolean)
      dropWildcards();
    const Loops whole = loops;
    if (!join.isBoolean)
      addCounts();
    auto order = orderJoin(context, join);
    if (!order) {
      loops = whole;
      order = orderJoin(context, loops.join);
    }
    if (!order)
      throw ProgramError(
          context.program[owner].location,
          fmt::format("an index in an equation for '{}' has no end of values: give it a range, as in 'i: 100'",
                      context.program[owner].name));
    loops.order = std::move(*order);
    return std::move(loops);
  }

private:
  /// A loop cannot run through an `Any` or an `Exists` without repeats, but it can through a relation that stores it.
  void storeHiddenSources() {
    for (size_t position = 0; position < factors.size(); ++position) {
      const Expr factor = factors[position];
      if (!isHiding(factor))
        continue;
      Exprs plain = factors;
      std::erase_if(plain, isHiding);
      if (isSubset(factor->free & loops.join.unknown, givenBy(plain, loops.join.known)))
        continue;
      // Some of its parts may rely on the conditions around it.
      std::erase_if(plain,
                    [&](const Expr& other) { return other->free.empty() || !isSubset(other->free, factor->free); });
      const Expr whole = factor * multiply(plain);
      const Expr lasting = relaxed(whole, [&](const Expr& part) { return changes(part); });
      const IndexSet given = givenBy(factorsOf(lasting), {});
      const Expr near = relaxed(
          lasting, [&](const Expr& part) { return !isAtom(part) && overlaps(part->free, factor->free - given); });
      const IndexSet columns = factor->free & loops.join.unknown & given;
      addSources(simplified(exists(near->free - columns, near), Facts(context.catalogue)));
      if (near == whole && columns == factor->free)
        factors[position] = always();
    }
    factors = factorsOf(multiply(factors));
  }

  /// Whether the condition may hold in one round or step of the cycle around it, and not in another.
  bool changes(const Expr& condition) const {
    return containsIf(condition, [&](const Expr& part) {
      return isTruth(part) || part.is(Op::Whole) || (isAtom(part) && context.growing.contains(part->tensor));
    });
  }

  void addSources(const Expr& guard) {
    for (const Exprs& group : connectedGroups(factorsOf(guard), guard->free)) {
      Expr source = multiply(group);
      if (std::ranges::any_of(group, isHiding))
        source = context.catalogue.support(inOrderOf(source, source->free), source, owner);
      std::ranges::copy(factorsOf(source), std::back_inserter(factors));
    }
  }

  /// In the head's order, where they are in it, so that the relation may be one of its modes.
  std::vector<Index> inOrderOf(const Expr& guard, IndexSet indices) const {
    std::vector<Index> ordered;
    const auto take = [&](const Expr& part) {
      if (part.is(Op::Index) && indices.erase(part->index()) != 0)
        ordered.push_back(part->index());
    };
    std::ranges::for_each(loops.join.headOrder, take);
    visit(guard, take);
    return ordered;
  }

  void solveEqualities() {
    Join& join = loops.join;
    for (size_t position = 0; position < factors.size(); ++position)
      for (const Index& index : factors[position]->free&(join.unknown - join.head)) {
        const auto value = solutionFor(index, factors[position]);
        const auto scans = [&](const Expr& factor) { return isAtom(factor) && factor.uses(index); };
        if (!value || mayFault(*value) ||
            (!isSubset((*value)->free, join.known) && std::ranges::any_of(factors, scans)))
          continue;
        factors[position] = always();
        factors = substitute(factors, {{index, *value}});
        for (auto& entry : loops.solved)
          entry.second = substitute(entry.second, {{index, *value}});
        loops.solved.emplace(index, *value);
        join.unknown.erase(index);
        break;
      }
    factors = factorsOf(multiply(factors));
  }

  /// Where values are read by the rows of a trie, the loop may as well run through those rows as test for each.
  void openPrefixes(const std::set<TensorId>& modes) {
    for (Expr& factor : factors) {
      if (!factor.is(Op::Exists) || !isAtom(factor[0]) || !modes.contains(factor[0]->tensor) ||
          !arePlainIndices(factor[0]->operands) || !overlaps(factor->free, loops.join.unknown))
        continue;
      const auto first = factor[0]->operands.begin();
      if (freeIndices({first, first + std::ssize(factor->free)}) == factor->free)
        factor = renameBound(factor)[0];
    }
  }

  bool isGoverned(const Index& index, const Exprs& conditions, const Expr& except) const {
    return std::ranges::any_of(conditions, [&](const Expr& factor) {
      const auto isSolvable = [&](const Index& other) { return solutionFor(other, factor).has_value(); };
      return factor != except && factor.uses(index) &&
             ((isAtom(factor) && overlaps(factor->free, loops.join.unknown)) ||
              std::ranges::any_of(factor->free & loops.join.unknown, isSolvable));
    });
  }

  bool isFreeRelation(const Expr& factor, const std::set<TensorId>& modes) const {
    const Join& join = loops.join;
    const auto isBounded = [&](const Index& index) {
      return std::ranges::any_of(factors, [&](const Expr& other) {
        return other.uses(index) && other != factor && !isSubset(other->free & join.unknown, factor->free);
      });
    };
    return isAtom(factor) && !isDelta(factor) && modes.contains(factor->tensor) && arePlainIndices(factor->operands) &&
           !factor->free.empty() && isSubset(factor->free, join.unknown) &&
           (isSubset(factor->free, join.head) || !overlaps(factor->free, join.head)) &&
           std::ranges::none_of(factor->free, [&](const Index& index) {
             return isGoverned(index, factors, factor) || isBounded(index);
           });
  }

  void addRows(const Expr& atom) {
    context.number(atom->tensor);
    const double length = context.catalogue.elements(atom->tensor);
    const Expr rows = context.atom(context.plan.tries[context.plan.numbering[atom->tensor]], atom->operands);
    loops.dimensions.push_back({{.kind = Step::Kind::Rows, .atoms = {rows}}, atom->free, atom, length});
    loops.join.unknown = loops.join.unknown - atom->free;
    inDimensions = inDimensions | atom->free;
    std::erase(factors, atom);
  }

  void addCounts() {
    Join& join = loops.join;
    for (const Index& index : IndexSet(join.unknown)) {
      const Bounds bounds = boundsOn(index, join.tests, join.known);
      if (!bounds.isComplete() || isGoverned(index, join.atoms, always()) || isGoverned(index, join.tests, always()))
        continue;
      const Bounds own = boundsOn(index, join.tests);
      const Interval range = (own.isComplete() ? own : bounds).interval();
      const bool isExact =
          std::ranges::count_if(
              join.tests, [&](const Expr& test) { return Bounds().add(test, index) && test->free.size() > 1; }) == 0 &&
          constantDifference(range.end, range.begin).has_value();
      loops.dimensions.push_back(
          {{.kind = Step::Kind::Count, .index = index}, {index}, always(), context.catalogue.lengthOf(range), isExact});
      join.unknown.erase(index);
    }
  }

  Expr withPlainOperands(const Expr& atom) {
    Join& join = loops.join;
    IndexSet seen;
    return mapOperands(atom, [&](const Expr& operand) {
      if (!overlaps(operand->free, join.unknown) || (operand.is(Op::Index) && seen.insert(operand->index()).second))
        return operand;
      const Index column = Index::fresh("k", operand->type);
      join.unknown.insert(column);
      join.tests.push_back(binary(Op::Equal, variable(column), operand));
      return variable(column);
    });
  }

  /// An index that only one atom uses needs no value: a prefix in a trie always leads to a tuple.
  void dropWildcards() {
    Join& join = loops.join;
    IndexSet elsewhere = freeIndices(join.tests) | join.head;
    IndexSet seen;
    for (const Expr& atom : join.atoms)
      for (const Index& index : atom->free & join.unknown)
        if (!seen.insert(index).second)
          elsewhere.insert(index);
    // One pass over a relation costs less than a trie in another order, above all if it is wide and recursive.
    constexpr size_t wide = 4;
    for (const Expr& atom : join.atoms) {
      const bool isRecursive =
          isDelta(atom) || (context.catalogue.cycles.contains(atom->tensor) && !context.growing.contains(atom->tensor));
      if (!isSubset(atom->free, join.unknown) ||
          (join.atoms.size() > 1 && (!isRecursive || atom->operands.size() < wide)))
        continue;
      IndexSet passed;
      for (const uint32_t axis : context.writtenOrder(atom->tensor)) {
        if (overlaps(atom[axis]->free, elsewhere))
          elsewhere = elsewhere | passed;
        passed = passed | atom[axis]->free;
      }
    }
    join.unknown = join.unknown & elsewhere;
  }

  Context& context;
  TensorId owner;
  Loops loops;
  Exprs factors;
  IndexSet inDimensions;
};

} // namespace

Loops findLoops(Context& context, Join goal, const Expr& guard, const std::set<TensorId>& modes, TensorId owner) {
  return LoopFinder(context, std::move(goal), owner).run(guard, modes);
}

std::set<TensorId> modesIn(const Catalogue& catalogue, const Exprs& exprs) {
  std::set<TensorId> modes;
  const std::function<void(const Expr&)> collect = [&](const Expr& expr) {
    if (expr.is(Op::Present) && !isTruth(expr))
      return;
    if (isRealAccess(expr))
      for (const Mode& mode : catalogue.layouts.at(expr->tensor).modes)
        if (catalogue.program[mode.relation].interval() == nullptr)
          modes.insert(mode.relation);
    std::ranges::for_each(expr->operands, collect);
  };
  std::ranges::for_each(exprs, collect);
  return modes;
}

} // namespace tl::plan
