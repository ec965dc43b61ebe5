// The order in which a join gives its indices values. Each index runs through the values that all its atoms allow, so a
// cyclic join costs no more than its largest possible answer.
#pragma once

#include "ir/plan/context.h"

namespace tl::plan {

struct Binder {
  /// `Scan`, `Let` or `Count`.
  Step::Kind kind = Step::Kind::Scan;
  Index index;
  /// For `Scan`, the one or two atoms to draw from; for `Let`, the test to solve.
  std::vector<size_t> sources;
  double iterations = 1;
  /// How many combinations of values there are after it.
  double count = 1;
};

struct Join {
  /// Each operand is an index that occurs once in the atom, or has no index that is not known.
  Exprs atoms;
  Exprs tests;
  IndexSet known;
  IndexSet unknown;
  /// The indices of the element or tuple that is written.
  IndexSet head;
  /// Whether it only matters that some values of the other indices exist.
  bool isBoolean = false;
  /// The head's operands, in the order in which they are stored.
  Exprs headOrder;
  /// Of what is done for each combination, in probes.
  double leafCost = 1;
  /// Indices that choose a large slice of an array, and the probes that it is worth to fetch another.
  std::vector<std::pair<IndexSet, double>> slices;
};

struct JoinOrder {
  std::vector<Binder> binders;
  /// For each atom, its trie's order.
  std::vector<std::vector<uint32_t>> columns;
  double cost = 0;

  double count() const { return binders.empty() ? 1 : binders.back().count; }
};

/// Nothing if some index cannot get its values.
std::optional<JoinOrder> orderJoin(const Context& context, const Join& join);

} // namespace tl::plan
