// Which indices and axes share a range, and what that range is.
#pragma once

#include "frontend/partition.h"
#include "frontend/ranges/steps.h"

namespace tl::frontend {

/// A claim that a range is this interval.
struct Extent {
  ir::Interval bounds;
  /// Who makes it, as a message would say: "axis 1 of 'W'".
  std::string claimant;
  Span span;
  /// The claim needs checking only if this tensor is computed.
  TensorId subject{};
  bool isDeclared = false;
};

struct RangeClass {
  /// They must all agree. The first is the one to use: a constant one, if there is any.
  std::vector<Extent> extents;
  std::vector<AxisRef> members;
  /// Axes that lend their values without sharing the range: stepped ones, and those that a rule reads.
  std::vector<AxisRef> met;
  /// The members that bring values of their own, once that has been asked.
  std::optional<std::vector<AxisRef>> suppliers;
};

class Ranges {
public:
  explicit Ranges(Draft& draft);

  // classes.cpp
  size_t nodeOf(const ir::Index& index);
  size_t nodeOf(AxisRef axis);
  void addExtent(size_t node, Extent extent);
  /// `at` is where a disagreement is reported.
  void tie(const ir::Index& index, size_t node, Span at);
  void tie(const ir::Index& index, AxisRef axis, Span at);
  std::optional<ir::Interval> boundsOf(size_t node);
  /// For those of `indices` that have an interval.
  std::map<ir::Index, ir::Interval> boundsOf(const ir::IndexSet& indices);
  std::optional<TensorId> intervalOf(size_t node);
  /// Whether each of the tensor's equations is made to keep to the ranges of its axes.
  bool keepsToRanges(TensorId tensor) const;
  bool inSameCycle(TensorId a, TensorId b) const;
  /// Whether, where `condition` holds, the index has a value of an axis that shares its range.
  bool confines(const ir::Expr& condition, const ir::Index& index, TensorId user);
  std::string describe(AxisRef axis) const;
  Span spanOf(const ir::Index& index, Span otherwise) const;

  // values.cpp
  /// The unary relation that `user` may take the index's values from; nothing if nothing fills it.
  std::optional<TensorId> rangeOf(const ir::Index& index, TensorId user);
  /// A range with the integers of `range`, those plus each offset, and the constants.
  TensorId widened(TensorId range, const std::set<int64_t>& offsets, const ir::Exprs& constants, TensorId user);
  bool holdsValues(size_t node);
  /// The same, leaving out what is computed from `user`.
  bool holdsValuesFor(size_t node, TensorId user);
  /// With the measures filled in; nothing if one has no interval yet.
  std::optional<ir::Expr> measuredEarly(const ir::Expr& expr);
  /// Throws an `Error` if a measured index has no range.
  ir::Expr measured(const ir::Expr& expr, TensorId user, Span span);
  Error noRange(const ir::Index& index, Span otherwise, bool isInRule) const;

  Draft& draft;
  ir::Program& program;
  /// As they are before any range is explicit.
  const std::vector<ir::Stratum> strata;
  const ir::Definitions definitions;
  const Steps steps;
  Partition<RangeClass> classes;
  /// Where each axis first met an index.
  std::map<AxisRef, Span> tiedAt;
  /// For each relation that serves as a range, the axes whose values it was filled with.
  std::map<TensorId, std::set<AxisRef>> fillers;
  /// An index in a rule that nothing else gives values may take those that keep its accesses in bounds.
  std::map<ir::Index, ir::Interval> lastResorts;

private:
  bool suppliesValues(AxisRef axis);
  std::vector<AxisRef> suppliersOf(size_t node);
  std::set<AxisRef> ownSourcesOf(size_t node, const std::set<TensorId>& excluded);
  std::set<AxisRef> sourcesOf(size_t node, const std::set<TensorId>& excluded);
  std::set<TensorId> computedFrom(TensorId tensor) const;
  TensorId relationOf(const std::set<AxisRef>& sources, const ir::Index& index, TensorId user);
  ir::Expr measureOfValues(Measure what, const ir::Index& index, TensorId range, TensorId user);
  void reportDisagreement(const Extent& first, const Extent& second, Span at, const std::string& subject);

  std::map<ir::Index, size_t> indexNodes;
  std::map<AxisRef, size_t> axisNodes;
  std::map<TensorId, size_t> stratumOf;
  std::map<TensorId, std::set<TensorId>> users;
  std::map<std::set<AxisRef>, TensorId> relations;
  std::map<std::pair<TensorId, Measure>, TensorId> measures;
};

// The parts of `makeRangesExplicit`, in their order.
/// Ties indices to axes, and finds the classes' intervals.
void inferIntervals(Ranges& ranges);
/// Multiplies in a range wherever an index would otherwise be unbound or leave its interval.
void bindIndices(Ranges& ranges);
/// Sets `Axis::within` wherever it is certain.
void inferWithin(Ranges& ranges);
/// Refuses, or checks when the program runs, sizes that disagree and indices that do not fit.
void enforceRanges(Ranges& ranges);

/// Whether `test` passes for some axis that the index stands on, in each way that the condition can hold.
bool standsOn(const ir::Expr& condition, const ir::Index& index, const std::function<bool(AxisRef)>& test);

/// "3 values", "the values 1..4".
std::string describe(const ir::Interval& bounds);

} // namespace tl::frontend
