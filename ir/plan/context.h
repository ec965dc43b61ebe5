// What the parts of the planner share.
#pragma once

#include "ir/layout/catalogue.h"
#include "ir/plan/planner.h"

namespace tl::plan {

struct Context {
  /// Settles the written order of every recursive relation, which its readers must know to plan their joins.
  Context(Plan& plan, Catalogue& catalogue, const Options& options);

  /// An atom of a kernel; `indices` are by axis, and the first `length` in the trie's order are taken.
  Expr atom(const TrieUse& use, const Exprs& indices, size_t length = SIZE_MAX) {
    const auto [known, isNew] = positions.try_emplace(use, plan.tries.size());
    if (isNew)
      plan.tries.push_back(use);
    Node node{.op = Op::Access, .tensor = use.relation, .integer = int64_t(known->second)};
    for (size_t level = 0; level < std::min(length, use.order.size()); ++level)
      node.operands.push_back(indices[use.order[level]]);
    return Expr(std::move(node));
  }

  std::vector<uint32_t> axisOrder(TensorId relation) const {
    std::vector<uint32_t> order;
    while (order.size() < program[relation].rank())
      order.push_back(uint32_t(order.size()));
    return order;
  }
  /// The order in which rules store a relation.
  std::vector<uint32_t> writtenOrder(TensorId relation) const {
    return writtenOrders.contains(relation) ? writtenOrders.at(relation) : axisOrder(relation);
  }
  /// Such a scalar can be read without finding out whether it is present.
  bool isZeroWhenAbsent(TensorId tensor) const {
    return program[tensor].rank() == 0 && program[tensor].isComputed() && program[tensor].combine == Reducer::Sum &&
           !program[tensor].isLearned && !catalogue.cycles.contains(tensor);
  }
  /// Makes sure that the relation's tuples have positions.
  void number(TensorId relation) {
    plan.numbering[relation] =
        uint32_t(atom({relation, TrieUse::Role::Complete, axisOrder(relation), true}, {}, 0)->integer);
  }

  Plan& plan;
  Program& program;
  Catalogue& catalogue;
  const Options& options;
  std::map<TensorId, std::vector<uint32_t>> writtenOrders;
  /// The parameters whose last mode threads share when they read them. An update should be shared alike.
  std::set<TensorId> splitParameters;

  // Where the kernel that is being planned will run.
  /// The relations of the fixpoint around it.
  std::set<TensorId> growing;
  /// Clocks of the recurrences around it.
  IndexSet clocks;
  /// What the separate fixpoint around it is for.
  std::vector<Index> keys;
  /// About how often.
  double repetitions = 1;
  /// The blocks around it, each with the kernel's indices for that mode.
  std::vector<std::pair<BlockAxis, Exprs>> blocks;

private:
  std::map<TrieUse, size_t> positions;
};

/// An atom of a rule that reads only what the last round added.
inline Expr asDelta(const Expr& atom) {
  Node node = *atom;
  node.text = "delta";
  return Expr(std::move(node));
}
inline bool isDelta(const Expr& atom) {
  return isAtom(atom) && !atom->text.empty();
}

} // namespace tl::plan
