#include "ir/plan/groups.h"

#include "ir/passes/overview.h"

#include <algorithm>

namespace tl::plan {
namespace {

/// With fewer, a tile is mostly empty.
constexpr double fewestMembers = 4;
/// With fewer, what a sum over them reads stays in a near cache anyway.
constexpr double fewestSummed = 100;

struct Grouping {
  Expr atom;
  Index member;
  double members = 0;
};

double membersOfGroup(const Catalogue& catalogue, const Expr& atom, const Index& member) {
  double groups = 1;
  for (size_t axis = 0; axis < atom->operands.size(); ++axis)
    groups *= atom[axis].uses(member) ? 1 : catalogue.distinct(atom->tensor, axis);
  return catalogue.elements(atom->tensor) / std::max(1.0, groups);
}

/// Whether the value reads, for each group, a slice with an axis that is summed and one that is not.
bool readsMatrix(const Join& goal, const Job& job, const Grouping& grouping) {
  const IndexSet sparse = grouping.atom->free | goal.known;
  return std::ranges::any_of(factorsOf(job.value), [&](const Expr& factor) {
    const IndexSet dense = factor->free - sparse;
    return isRealAccess(factor) && !factor.uses(grouping.member) && overlaps(factor->free, grouping.atom->free) &&
           overlaps(dense, goal.head) && !isSubset(dense, goal.head);
  });
}

/// Whether each group sums, over its members, the outer products of two vectors.
bool writesMatrix(const Join& goal, const Job& job, const Grouping& grouping) {
  const IndexSet dense = goal.head - grouping.atom->free;
  const auto isVector = [&](const Expr& factor) {
    return isRealAccess(factor) && factor.uses(grouping.member) && overlaps(factor->free, dense) &&
           !isSubset(dense, factor->free);
  };
  return isSubset(grouping.atom->free - IndexSet{grouping.member}, goal.head) &&
         std::ranges::count_if(factorsOf(job.value), isVector) > 1;
}

/// Whether a tensor has the member on an axis of its own. It then gets no lanes, which need the relation's own order.
bool looksUp(const Context& context, const Job& job, const Grouping& grouping) {
  Exprs accesses = factorsOf(job.value);
  accesses.push_back(context.program.access(job.target, job.indices));
  return std::ranges::any_of(accesses, [&](const Expr& access) {
    return isRealAccess(access) &&
           std::ranges::any_of(context.catalogue.layouts.at(access->tensor).modes, [&](const Mode& mode) {
             return mode.select(access->operands) == Exprs{variable(grouping.member)};
           });
  });
}

std::optional<Grouping> groupingOf(const Context& context, const Join& goal, const Job& job,
                                   const std::set<TensorId>& modes) {
  const Exprs factors = factorsOf(job.guard);
  for (const Expr& atom : factors) {
    if (!isAtom(atom) || !modes.contains(atom->tensor) || !arePlainIndices(atom->operands) || atom->free.size() < 2 ||
        overlaps(atom->free, goal.known))
      continue;
    for (const Index& member : atom->free) {
      const Grouping grouping{atom, member, membersOfGroup(context.catalogue, atom, member)};
      const auto usesMember = [&](const Expr& expr) { return expr.uses(member); };
      const bool isLast = atom->operands.back() == variable(member);
      const bool hasMatrix =
          goal.head.contains(member)
              ? grouping.members >= fewestMembers && readsMatrix(goal, job, grouping)
              : (context.options.isEager || grouping.members >= fewestSummed) && writesMatrix(goal, job, grouping);
      if (std::ranges::count_if(factors, usesMember) == 1 && arePlainIndices(job.indices) && hasMatrix &&
          (isLast || looksUp(context, job, grouping)))
        return grouping;
    }
  }
  return std::nullopt;
}

} // namespace

Loops findLoopsOfGroups(Context& context, const Join& goal, const Job& job, const std::set<TensorId>& modes) {
  const std::optional<Grouping> grouping = groupingOf(context, goal, job, modes);
  if (!grouping)
    return findLoops(context, goal, job.guard, modes, job.target);
  const auto& [atom, member, members] = *grouping;
  // An index that never gets a value, so that the join stops above the members.
  const Index anyMember = Index::fresh(member.name, member.type);
  Join groups = goal;
  groups.unknown.erase(member);
  groups.head = (goal.head | atom->free) - IndexSet{member};
  groups.headOrder.clear();
  Loops loops = findLoops(context, groups, substitute(job.guard, {{member, variable(anyMember)}}), modes, job.target);

  const Exprs& atoms = loops.join.atoms;
  const auto joined = std::ranges::find_if(atoms, [&](const Expr& each) { return each.uses(anyMember); });
  const TrieUse trie{atom->tensor, TrieUse::Role::Complete, loops.order.columns.at(size_t(joined - atoms.begin())),
                     true};
  context.number(atom->tensor);
  Step loop{.kind = Step::Kind::Rows, .atoms = {context.atom(trie, atom->operands)}};
  loop.given = atom->operands.size() - 1;
  loops.dimensions.insert(loops.dimensions.begin(), {loop, {member}, atom, members});
  return loops;
}

} // namespace tl::plan
