// Ranges that are the values present in relations and sparse data, and the measures of ranges.
#include "frontend/ranges/ranges.h"
#include "ir/equations/affine.h"
#include "ir/equations/presence.h"

#include <algorithm>

namespace tl::frontend {
namespace {

using namespace ir;

Expr measureOfInterval(Measure what, const Index& index, const Interval& bounds) {
  if (what == Measure::End)
    return bounds.end;
  return gathered((what == Measure::Size ? bounds.end : variable(index)) - bounds.begin);
}

} // namespace

/// A computed tensor adds values only where it does not take them from the range itself.
bool Ranges::suppliesValues(AxisRef axis) {
  if (!keepsToRanges(axis.tensor))
    return true;
  return !program[axis.tensor].isLearned && std::ranges::any_of(definitions[axis.tensor], [&](size_t at) {
    const Equation equation = program.equations[at];
    const Expr& position = equation.indices[axis.axis];
    if (!position.is(Op::Index))
      return true;
    const Expr presence = presenceOf(equation.body);
    const auto isRangeFactor = [&](const Expr& factor) {
      return factor.is(Op::Access) && fillers.contains(factor->tensor) && factor[0] == position;
    };
    return boundIndices(presence).contains(position->index()) && !confines(presence, position->index(), axis.tensor) &&
           std::ranges::none_of(factorsOf(presence), isRangeFactor);
  });
}

std::vector<AxisRef> Ranges::suppliersOf(size_t node) {
  if (!classes[node].suppliers) {
    std::vector<AxisRef> members = classes[node].members;
    std::erase_if(members, [&](AxisRef axis) { return !suppliesValues(axis); });
    classes[node].suppliers = std::move(members);
  }
  return *classes[node].suppliers;
}

bool Ranges::holdsValues(size_t node) {
  return boundsOf(node) || !classes[node].met.empty() || !suppliersOf(node).empty();
}

bool Ranges::holdsValuesFor(size_t node, TensorId user) {
  return !sourcesOf(node, computedFrom(user)).empty();
}

std::set<TensorId> Ranges::computedFrom(TensorId tensor) const {
  std::vector<TensorId> pending =
      stratumOf.contains(tensor) ? strata[stratumOf.at(tensor)].tensors : std::vector{tensor};
  // What is learned starts before anything is trained.
  if (draft.ownerOf(tensor).isLearned)
    std::ranges::copy_if(program.ids(), std::back_inserter(pending),
                         [&](TensorId id) { return program[id].isLearned; });
  std::set<TensorId> found;
  while (!pending.empty()) {
    const TensorId next = pending.back();
    pending.pop_back();
    if (found.insert(next).second && users.contains(next))
      pending.insert(pending.end(), users.at(next).begin(), users.at(next).end());
  }
  return found;
}

std::set<AxisRef> Ranges::ownSourcesOf(size_t node, const std::set<TensorId>& excluded) {
  if (const std::optional<TensorId> interval = intervalOf(node))
    return {{*interval, 0}};
  std::set<AxisRef> sources;
  for (const AxisRef axis : suppliersOf(node)) {
    if (program[axis.tensor].isArray())
      sources.insert({*program[axis.tensor].axes[axis.axis].within, 0});
    else if (!excluded.contains(axis.tensor))
      sources.insert(axis);
  }
  for (const AxisRef axis : classes[node].met)
    if ((program[axis.tensor].isRelation || steps.isStepped(axis)) && !excluded.contains(axis.tensor))
      sources.insert(axis);
  return sources;
}

/// A real tensor that a rule reads lends it its whole range, since what is absent there reads as 0.
std::set<AxisRef> Ranges::sourcesOf(size_t node, const std::set<TensorId>& excluded) {
  std::set<AxisRef> sources = ownSourcesOf(node, excluded);
  for (const AxisRef axis : std::vector(classes[node].met)) {
    if (program[axis.tensor].isRelation || steps.isStepped(axis))
      continue;
    std::set<AxisRef> lent = ownSourcesOf(nodeOf(axis), excluded);
    if (lent.empty() && !excluded.contains(axis.tensor))
      lent.insert(axis);
    sources.merge(lent);
  }
  return sources;
}

TensorId Ranges::relationOf(const std::set<AxisRef>& sources, const Index& index, TensorId user) {
  const Tensor& first = program[sources.begin()->tensor];
  if (sources.size() == 1 && first.isRelation && first.rank() == 1)
    return sources.begin()->tensor;
  if (const auto known = relations.find(sources); known != relations.end())
    return known->second;
  const TensorId range = draft.addTemporary(user, true, {variable(index)}, Reducer::Sum, "Range_" + index.name);
  program[range].isTemporary = false;
  for (const auto& [tensor, axis] : sources) {
    const Exprs element = program.freshIndices(tensor);
    draft.add(range, {element[axis]}, present(program.access(tensor, element)),
              {.span = draft.ownerOf(user).span, .isCopy = true});
    users[tensor].insert(range);
  }
  return relations[sources] = range;
}

std::optional<TensorId> Ranges::rangeOf(const Index& index, TensorId user) {
  const size_t node = nodeOf(index);
  if (const std::optional<TensorId> interval = intervalOf(node))
    return interval;
  if (const auto bounds = lastResorts.find(index); bounds != lastResorts.end())
    return program.interval(bounds->second.begin, bounds->second.end);
  std::set<AxisRef> sources = sourcesOf(node, {});
  if (std::ranges::any_of(
          sources, [&](AxisRef axis) { return program[axis.tensor].isComputed() || program[axis.tensor].primitive(); }))
    sources = sourcesOf(node, computedFrom(user));
  if (sources.empty())
    return std::nullopt;
  const TensorId range = relationOf(sources, index, user);
  fillers[range].merge(sources);
  users[range].insert(user);
  return range;
}

TensorId Ranges::widened(TensorId range, const std::set<int64_t>& offsets, const Exprs& constants, TensorId user) {
  const Exprs value = program.freshIndices(range);
  const Origin origin{.span = draft.ownerOf(user).span, .isCopy = true};
  const TensorId wider = draft.addTemporary(user, true, value, Reducer::Sum, "Steps");
  program[wider].isTemporary = false;
  draft.add(wider, value, program.access(range, value), origin);
  for (const int64_t offset : offsets)
    draft.add(wider, {value[0] + integer(offset)}, program.access(range, value), origin);
  for (const Expr& constant : constants)
    draft.add(wider, {constant}, always(), origin);
  users[range].insert(wider);
  return wider;
}

std::optional<Expr> Ranges::measuredEarly(const Expr& expr) {
  bool isReady = true;
  const Expr result = rewrite(expr, [&](const Expr& part) {
    const auto measure = draft.measureIn(part);
    const std::optional<Interval> bounds = measure ? boundsOf(nodeOf(measure->second)) : std::nullopt;
    isReady = isReady && (!measure || bounds);
    return bounds ? measureOfInterval(measure->first, measure->second, *bounds) : part;
  });
  return isReady ? std::optional(result) : std::nullopt;
}

Expr Ranges::measured(const Expr& expr, TensorId user, Span span) {
  return rewrite(expr, [&](const Expr& part) {
    const auto measure = draft.measureIn(part);
    if (!measure)
      return part;
    const auto& [what, index] = *measure;
    const std::optional<TensorId> range = rangeOf(index, user);
    if (!range)
      throw noRange(index, span, false);
    const Interval* interval = program[*range].interval();
    return interval != nullptr ? measureOfInterval(what, index, *interval) : measureOfValues(what, index, *range, user);
  });
}

Expr Ranges::measureOfValues(Measure what, const Index& index, TensorId range, TensorId user) {
  const auto [entry, isNew] = measures.emplace(std::pair(range, what), TensorId{});
  const Origin origin{.span = draft.ownerOf(user).span, .isCopy = true};
  const Exprs value = program.freshIndices(range);
  const Expr holds = program.access(range, value);
  if (isNew && what == Measure::Ordinal) {
    // All equal, so they rank in the order of the index.
    const TensorId ones = draft.addTemporary(user, false, value);
    draft.add(ones, value, holds, origin);
    entry->second = draft.addTemporary(user, false, value);
    draft.add(entry->second, value,
              Expr(Node{.op = Op::Normalise,
                        .type = Type::Real,
                        .operands = {program.access(ones, value)},
                        .indices = {value[0]->index()},
                        .normaliser = Normaliser::Rank}),
              origin);
  } else if (isNew) {
    entry->second = draft.addTemporary(user, false, {}, what == Measure::End ? Reducer::Max : Reducer::Sum);
    draft.add(entry->second, {}, what == Measure::End ? holds * (value[0] + integer(1)) : holds, origin);
  }
  return whole(program.access(entry->second, what == Measure::Ordinal ? Exprs{variable(index)} : Exprs{}));
}

Error Ranges::noRange(const Index& index, Span otherwise, bool isInRule) const {
  const Span span = spanOf(index, otherwise);
  if (steps.isStep(index))
    return Error(span, "nothing says how many steps '{}' takes", index.name)
        .help("write their number once, as in {}: 100", index.name)
        .lacking(Error::Lack::OtherStatement);
  if (isInRule)
    return Error(span, "nothing gives '{}' its values", index.name)
        .help(
            "add a relation that holds it, a range such as {0}: 10, or {0} = ...; in a negation, write _ for any value",
            index.name);
  return Error(span, "nothing gives '{}' a range", index.name)
      .help("write one, as in {}: 64, or let it meet an array or a relation", index.name)
      .lacking(Error::Lack::OtherStatement);
}

} // namespace tl::frontend
