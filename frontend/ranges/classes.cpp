#include "frontend/ranges/ranges.h"
#include "ir/equations/affine.h"

#include <algorithm>

namespace tl::frontend {
namespace {

using namespace ir;

bool isConstant(const Interval& bounds) {
  return integerIn(bounds.begin) && integerIn(bounds.end);
}

bool disagree(const Interval& a, const Interval& b) {
  return constantDifference(a.begin, b.begin).value_or(0) != 0 || constantDifference(a.end, b.end).value_or(0) != 0;
}

void insert(std::vector<Extent>& extents, Extent extent) {
  const auto same = std::ranges::find_if(extents, [&](const Extent& other) {
    return other.bounds.begin == extent.bounds.begin && other.bounds.end == extent.bounds.end;
  });
  if (same != extents.end())
    same->isDeclared = same->isDeclared || extent.isDeclared;
  else
    extents.insert(isConstant(extent.bounds) ? extents.begin() : extents.end(), std::move(extent));
}

const Extent* disagreeing(const std::vector<Extent>& extents, const Extent& extent) {
  const auto found =
      std::ranges::find_if(extents, [&](const Extent& other) { return disagree(other.bounds, extent.bounds); });
  return found == extents.end() ? nullptr : &*found;
}

} // namespace

std::string describe(const Interval& bounds) {
  if (!isConstant(bounds))
    return "a range that follows from the data";
  if (bounds.begin->integer == 0)
    return counted(bounds.end->integer, "value", "values");
  return fmt::format("the values {}..{}", bounds.begin->integer, bounds.end->integer - 1);
}

bool standsOn(const Expr& condition, const Index& index, const std::function<bool(AxisRef)>& test) {
  const auto inPart = [&](const Expr& part) { return standsOn(part, index, test); };
  if (condition.is(Op::Any))
    return std::ranges::all_of(condition->operands, inPart);
  if (condition.is(Op::Multiply) || condition.is(Op::Present) || condition.is(Op::Exists))
    return condition.uses(index) && std::ranges::any_of(condition->operands, inPart);
  for (size_t axis = 0; condition.is(Op::Access) && axis < condition->operands.size(); ++axis)
    if (condition[axis].is(Op::Index) && condition[axis]->index() == index && test({condition->tensor, axis}))
      return true;
  return false;
}

Ranges::Ranges(Draft& draft)
    : draft(draft), program(draft.program), strata(stratify(program)), definitions(program), steps(draft, strata) {
  for (size_t position = 0; position < strata.size(); ++position)
    for (const TensorId tensor : strata[position].tensors)
      stratumOf[tensor] = position;
  const std::vector<std::set<TensorId>> dependencies = dependenciesOf(program);
  for (const TensorId user : program.ids())
    for (const TensorId used : dependencies[static_cast<size_t>(user)])
      users[used].insert(user);
}

size_t Ranges::nodeOf(const Index& index) {
  const auto [entry, isNew] = indexNodes.emplace(index, classes.size());
  return isNew ? classes.add() : entry->second;
}

size_t Ranges::nodeOf(AxisRef axis) {
  const auto [entry, isNew] = axisNodes.emplace(axis, classes.size());
  if (isNew)
    classes[classes.add()].members.push_back(axis);
  return entry->second;
}

void Ranges::reportDisagreement(const Extent& first, const Extent& second, Span at, const std::string& subject) {
  const bool areKnown = isConstant(first.bounds) && isConstant(second.bounds);
  Error error = areKnown ? Error(at, "{} has two ranges: {} has {}, but {} has {}", subject, first.claimant,
                                 frontend::describe(first.bounds), second.claimant, frontend::describe(second.bounds))
                         : Error(at, "{} has two ranges: those of {} and of {} differ, whatever the data", subject,
                                 first.claimant, second.claimant);
  for (const Extent* extent : {&first, &second})
    if (extent->span != at)
      error.notes.push_back({extent->span, fmt::format("{} gets its range here", extent->claimant)});
  draft.analysis.report(std::move(error).help("axes that share an index, here or through other equations, must agree"));
}

void Ranges::addExtent(size_t node, Extent extent) {
  std::vector<Extent>& extents = classes[node].extents;
  if (const Extent* other = disagreeing(extents, extent))
    reportDisagreement(*other, extent, extent.span, "this");
  else
    insert(extents, std::move(extent));
}

void Ranges::tie(const Index& index, size_t node, Span at) {
  size_t kept = classes.find(nodeOf(index));
  size_t other = classes.find(node);
  if (kept == other)
    return;
  for (const Extent& extent : classes[other].extents)
    if (const Extent* known = disagreeing(classes[kept].extents, extent))
      return reportDisagreement(*known, extent, at, fmt::format("'{}'", index.name));
  if (classes[kept].members.size() + classes[kept].met.size() <
      classes[other].members.size() + classes[other].met.size())
    std::swap(kept, other);
  RangeClass added = std::move(classes[other]);
  classes.join(kept, other);
  RangeClass& joint = classes[kept];
  joint.suppliers.reset();
  for (Extent& extent : added.extents)
    insert(joint.extents, std::move(extent));
  joint.members.insert(joint.members.end(), added.members.begin(), added.members.end());
  joint.met.insert(joint.met.end(), added.met.begin(), added.met.end());
}

void Ranges::tie(const Index& index, AxisRef axis, Span at) {
  const size_t node = nodeOf(axis);
  const bool hadInterval = boundsOf(node).has_value();
  tie(index, node, at);
  if (!hadInterval && (boundsOf(node) || !tiedAt.contains(axis)))
    tiedAt[axis] = at;
}

std::optional<Interval> Ranges::boundsOf(size_t node) {
  const std::vector<Extent>& extents = classes[node].extents;
  return extents.empty() ? std::nullopt : std::optional(extents.front().bounds);
}

std::map<Index, Interval> Ranges::boundsOf(const IndexSet& indices) {
  std::map<Index, Interval> known;
  for (const Index& index : indices)
    if (const std::optional<Interval> bounds = boundsOf(nodeOf(index)))
      known.emplace(index, *bounds);
  return known;
}

std::optional<TensorId> Ranges::intervalOf(size_t node) {
  const std::optional<Interval> bounds = boundsOf(node);
  return bounds ? std::optional(program.interval(bounds->begin, bounds->end)) : std::nullopt;
}

bool Ranges::keepsToRanges(TensorId tensor) const {
  return program[tensor].isComputed() && (!program[tensor].isRelation || program[tensor].isTemporary);
}

bool Ranges::inSameCycle(TensorId a, TensorId b) const {
  return stratumOf.contains(a) && stratumOf.contains(b) && stratumOf.at(a) == stratumOf.at(b);
}

bool Ranges::confines(const Expr& condition, const Index& index, TensorId user) {
  return standsOn(condition, index, [&](AxisRef axis) {
    // A relation is checked only when it is complete, which is too late for its own cycle.
    return (keepsToRanges(axis.tensor) || !inSameCycle(axis.tensor, user)) &&
           classes.find(nodeOf(axis)) == classes.find(nodeOf(index));
  });
}

std::string Ranges::describe(AxisRef axis) const {
  const TensorInfo& owner = draft.ownerOf(axis.tensor);
  if (program[axis.tensor].rank() == 1 || program[axis.tensor].rank() != owner.rank)
    return fmt::format("'{}'", owner.name);
  return fmt::format("axis {} of '{}'", axis.axis + 1, owner.name);
}

Span Ranges::spanOf(const Index& index, Span otherwise) const {
  const Variable* variable = draft.variableOf(index);
  return variable == nullptr ? otherwise : variable->span;
}

void makeRangesExplicit(Draft& draft) {
  Ranges ranges(draft);
  for (const auto stage : {inferIntervals, bindIndices, inferWithin, enforceRanges})
    if (draft.analysis.errors.empty())
      stage(ranges);
}

} // namespace tl::frontend
