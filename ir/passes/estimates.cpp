#include "ir/passes/estimates.h"

#include "ir/equations/presence.h"
#include "ir/equations/steps.h"

#include <algorithm>
#include <cmath>

namespace tl::ir {
namespace {

using Binding = Footprint::Binding;
using Column = Footprint::Column;

// For what cannot be seen when compiling.
constexpr double unseenLength = 256;
constexpr double unseenSet = 1e3;
constexpr double unseenDistinct = 1e4;
constexpr double unseenRows = 1e5;

double logOf(double count) {
  return std::log(std::max(count, 1.0));
}

Footprint tableOf(const std::vector<double>& distinct, double rows, bool isDense) {
  Footprint table;
  for (const double count : distinct)
    table.columns.push_back({static_cast<uint32_t>(table.columns.size()), logOf(count), isDense, Binding::Alone});
  table.resize(logOf(rows));
  return table;
}

Footprint singleElement(size_t rank) {
  return tableOf(std::vector(rank, 1.0), 1, true);
}

bool isSolvable(const Expr& position, const Index& index) {
  return position.is(Op::Index) || solve(position, position, position->free - IndexSet{index}).has_value();
}

Footprint ofEquality(const Expr& equality) {
  Footprint footprint;
  footprint.isEquality = equality->free.size() > 1;
  for (const Index& index : equality->free) {
    const size_t side = equality[0].uses(index) ? 0 : 1;
    Column column{index.id, Footprint::unlimited, !footprint.isEquality};
    if (!equality[1 - side].uses(index) && isSolvable(equality[side], index))
      column = footprint.isEquality ? Column{index.id, Footprint::unlimited, false, Binding::GivenOthers}
                                    : Column{index.id, 0, true, Binding::Alone};
    footprint.columns.push_back(column);
  }
  return footprint;
}

double logValuesOf(const Expr& position, const Footprint& indices) {
  if (position.is(Op::Index))
    return indices.find(position->index().id)->logDistinct;
  double result = 0;
  for (const Expr& operand : position->operands) {
    const double logValues = logValuesOf(operand, indices);
    result = position.is(Op::Add) ? std::max(result, logValues) : result + logValues;
  }
  if (position.is(Op::FloorDivide) && numberIn(position[1]))
    return std::max(result - logOf(*numberIn(position[1])), 0.0);
  if (position.is(Op::Modulo) && numberIn(position[1]))
    return std::min(result, logOf(*numberIn(position[1])));
  return result;
}

/// Like `united`, but that two constants on an axis are taken to differ.
void accumulate(std::optional<Footprint>& total, const Footprint& part) {
  if (!total) {
    total = part;
    return;
  }
  Footprint sum = united(*total, part);
  for (size_t axis = 0; axis < sum.columns.size() && part.logSize() == 0; ++axis)
    sum.columns[axis].logDistinct = std::log(countOf(sum.columns[axis].logDistinct) + 1);
  if (part.logSize() == 0 && total->logSize() < logOf(unseenSet)) {
    for (Column& column : sum.columns)
      column.isDense = false;
    sum.resize(std::log(total->size() + 1));
  }
  total = std::move(sum);
}

std::vector<TensorId> inOrderOfStep(const Stratum& stratum) {
  std::vector<TensorId> order = stratum.inner.empty() ? stratum.tensors : std::vector<TensorId>{};
  for (const Stratum& inner : stratum.inner)
    std::ranges::copy(inOrderOfStep(inner), std::back_inserter(order));
  return order;
}

Exprs conjunctsThroughExists(const Expr& condition) {
  Exprs conjuncts;
  for (const Expr& part : factorsOf(condition))
    for (const Expr& conjunct : part.is(Op::Exists) ? conjunctsThroughExists(part[0]) : Exprs{part})
      conjuncts.push_back(conjunct);
  return conjuncts;
}

Footprint estimateRelation(const Estimates& estimates, const Program& program, const Primitive& primitive) {
  const std::vector<TensorId>& operands = primitive.operands;
  std::vector<double> counts;
  if (primitive.kind == runtime::Operator::Numbered) {
    for (size_t axis = 0; axis < program[operands[0]].rank(); ++axis)
      counts.push_back(estimates.distinct(operands[0], axis));
    counts.push_back(estimates.elements(operands[0]));
    return tableOf(counts, counts.back(), false);
  }
  const double scenarios = operands.size() > 3 ? estimates.elements(operands[3]) : 1;
  counts.assign(operands.size() - 3, scenarios);
  if (primitive.kind == runtime::Operator::Conflict)
    return tableOf(counts, scenarios, false);
  // Like a recursive relation: between the seeds and a full table.
  counts.push_back(estimates.distinct(operands[1], 1));
  return tableOf(counts, std::sqrt(estimates.elements(operands[2]) * scenarios * counts.back()), false);
}

} // namespace

IndexIds idsOf(const IndexSet& indices) {
  IndexIds ids;
  ids.reserve(indices.size());
  for (const Index& index : indices)
    ids.push_back(index.id);
  return ids;
}

void widen(Footprint& footprint, const IndexSet& indices) {
  for (const Index& index : indices)
    if (!footprint.find(index.id))
      footprint.columns.insert(std::ranges::lower_bound(footprint.columns, index.id, {}, &Column::index), {index.id});
}

Estimates::Estimates(const Program& program, const Surveys& surveys) : Estimates(program, surveys, stratify(program)) {}

Estimates::Estimates(const Program& program, const Surveys& surveys, const std::vector<Stratum>& strata)
    : program(program), surveys(surveys), firstEquations(program.tensors.size()) {
  for (const Equation& equation : program.equations)
    firstEquations[static_cast<size_t>(equation.target)].push_back(equation);
  for (const Check& check : program.checks)
    for (size_t side = 0; check.violation.is(Op::NotEqual) && side < 2; ++side)
      if (const Expr& other = check.violation[1 - side];
          check.violation[side].is(Op::Size) &&
          (other.is(Op::Integer) || (other.is(Op::Size) && surveys.contains(other->tensor))))
        requiredSizes.emplace(check.violation[side], other);
  // In order, so that a long chain of tensors does not become a deep recursion.
  for (const Stratum& stratum : strata) {
    const TensorId first = stratum.tensors.front();
    const std::vector<Equation>& equations = firstEquations[static_cast<size_t>(first)];
    if (stratum.kind != Stratum::Kind::Single)
      estimateCycle(stratum);
    else if (!equations.empty())
      footprintOf(first);
    if (stratum.kind == Stratum::Kind::Single && equations.size() == 1 && program[first].rank() == 0 &&
        !program[first].isRelation)
      if (const auto value = valueOf(reduce(program[first].combine, equations[0].reducedIndices(), equations[0].body)))
        scalars[first] = *value;
  }
}

double Estimates::elements(TensorId tensor) const {
  return std::max(footprintOf(tensor).size(), 1.0);
}

double Estimates::distinct(TensorId tensor, size_t axis) const {
  return countOf(logCountOf(footprintOf(tensor).columns[axis]));
}

std::optional<double> Estimates::valueOf(const Expr& expr) const {
  if (expr.is(Op::Size)) {
    const auto survey = surveys.find(expr->tensor);
    if (survey != surveys.end())
      return survey->second.distinct[expr->integer];
    const auto required = requiredSizes.find(expr);
    return required == requiredSizes.end() ? unseenLength : valueOf(required->second).value_or(unseenLength);
  }
  if (expr.is(Op::Access) && expr->operands.empty() && !program[expr->tensor].isLearned) {
    const auto* given = std::get_if<Elements>(&program[expr->tensor].source);
    if (given && given->values.size() == 1)
      return given->values.front();
    const auto value = scalars.find(expr->tensor);
    return value == scalars.end() ? std::nullopt : std::optional(value->second);
  }
  if (expr.is(Op::Reduce) && expr->reducer == Reducer::Sum && expr->free.empty() && expr[0]->type == Type::Condition)
    return footprintOf(expr[0]).size();
  if (expr->operands.empty() || !expr->free.empty())
    return numberIn(expr);
  std::vector<double> values;
  for (const Expr& operand : expr->operands) {
    const std::optional<double> value = valueOf(operand);
    if (!value)
      return std::nullopt;
    values.push_back(*value);
  }
  double result = values.front();
  for (const double value : std::vector(values.begin() + 1, values.end()))
    switch (expr->op) {
    case Op::Add: result += value; break;
    case Op::Multiply: result *= value; break;
    case Op::Divide: result /= value; break;
    case Op::FloorDivide: result = std::floor(result / value); break;
    case Op::Power: result = std::pow(result, value); break;
    default:
      if (!expr.is(Op::Call) || (expr->function != Function::Min && expr->function != Function::Max))
        return std::nullopt;
      result = expr->function == Function::Min ? std::min(result, value) : std::max(result, value);
    }
  const bool rounds = expr.is(Op::Whole) ||
                      (expr.is(Op::Call) && (expr->function == Function::Floor || expr->function == Function::Ceil));
  if (!std::isfinite(result) || (values.size() == 1 && !expr.is(Op::Negate) && !rounds))
    return std::nullopt;
  return expr.is(Op::Negate) ? -result : result;
}

Footprint Estimates::footprintOf(const Expr& expr) const {
  Footprint footprint = ofCondition(presenceOf(expr));
  widen(footprint, expr->free);
  return footprint;
}

Footprint Estimates::footprintOf(const Equation& equation) const {
  const IndexSet kept = freeIndices(equation.indices);
  Footprint indices = contracted(addressesOf(ofConjuncts(presenceOf(equation.body))), idsOf(kept));
  widen(indices, kept);
  // A set that is chosen by a test is taken to hold half.
  if (program[equation.target].isRelation && indices.columns.size() == 1 && equation.body->free == kept &&
      std::ranges::any_of(factorsOf(equation.body),
                          [](const Expr& factor) { return factor.is(Op::Not) || isComparison(factor); }))
    indices.columns[0].logDistinct = std::max(0.0, logCountOf(indices.columns[0]) - std::log(2.0));
  return ofPositions(equation.indices, indices);
}

const Footprint& Estimates::footprintOf(TensorId tensor) const {
  const auto [entry, isNew] = known.try_emplace(tensor);
  if (isNew) {
    entry->second = singleElement(program[tensor].rank());
    Footprint footprint = program[tensor].isComputed() ? estimateAlone(tensor) : estimateData(tensor);
    limitToRanges(tensor, footprint);
    entry->second = std::move(footprint);
  }
  return entry->second;
}

void Estimates::assume(TensorId tensor, Footprint footprint) {
  known[tensor] = std::move(footprint);
}

std::vector<Equation> Estimates::equationsOf(TensorId tensor) const {
  if (static_cast<size_t>(tensor) < firstEquations.size())
    return firstEquations[static_cast<size_t>(tensor)];
  std::vector<Equation> equations;
  std::ranges::copy_if(program.equations, std::back_inserter(equations),
                       [&](const Equation& equation) { return equation.target == tensor; });
  return equations;
}

Footprint Estimates::estimateAlone(TensorId tensor) const {
  if (program.loop && program.loop->batching && program.loop->batching->batch == tensor) {
    const TrainingLoop::Batching& batching = *program.loop->batching;
    std::vector<double> counts;
    for (size_t axis = 0; axis < program[tensor].rank(); ++axis)
      counts.push_back(distinct(batching.examples, axis));
    return tableOf(counts, valueOf(program.access(batching.size, {})).value_or(unseenLength), false);
  }
  std::optional<Footprint> total;
  for (const Equation& equation : equationsOf(tensor))
    accumulate(total, footprintOf(equation));
  return total.value_or(singleElement(program[tensor].rank()));
}

Footprint Estimates::estimateData(TensorId id) const {
  const Tensor& tensor = program[id];
  if (const Interval* interval = tensor.interval())
    return tableOf({valueOf(interval->end - interval->begin).value_or(unseenSet)}, 1, true);
  std::vector<double> counts;
  if (const auto* given = std::get_if<Elements>(&tensor.source)) {
    for (size_t axis = 0; axis < tensor.rank(); ++axis) {
      std::vector<uint64_t> hashes;
      for (const Exprs& row : given->rows)
        hashes.push_back(row[axis]->hash);
      std::ranges::sort(hashes);
      counts.push_back(static_cast<double>(std::ranges::unique(hashes).begin() - hashes.begin()));
    }
    return tableOf(counts, static_cast<double>(given->rows.size()), false);
  }
  if (const Primitive* primitive = tensor.primitive(); primitive != nullptr && tensor.isRelation)
    return estimateRelation(*this, program, *primitive);
  if (const auto survey = surveys.find(id); survey != surveys.end())
    return tableOf(survey->second.distinct, survey->second.elements, tensor.isArray());
  for (const Axis& axis : tensor.axes)
    counts.push_back(tensor.isArray() ? elements(*axis.within) : unseenDistinct);
  return tableOf(counts, tensor.rank() == 1 ? unseenSet : unseenRows, tensor.isArray());
}

void Estimates::limitToRanges(TensorId tensor, Footprint& footprint) const {
  const double logCombinations = footprint.logSparseSize();
  for (Column& column : footprint.columns) {
    const std::optional<TensorId> within = program[tensor].axes[column.index].within;
    if (within && *within != tensor && program[*within].interval())
      column.logDistinct = std::min(column.logDistinct, footprintOf(*within).logSize());
    if (column.logDistinct == Footprint::unlimited)
      column.logDistinct = logOf(unseenSet);
  }
  footprint.resize(logCombinations);
}

void Estimates::estimateCycle(const Stratum& cycle) {
  spreadThroughCycle(cycle);
  if (cycle.kind == Stratum::Kind::Recurrence) {
    // The second time round, a tensor that reads the step before sees its range too.
    for (int round = 0; round < 2; ++round)
      for (const TensorId tensor : inOrderOfStep(cycle))
        known[tensor] = estimateAlone(tensor);
  }
  for (const TensorId tensor : cycle.tensors) {
    Footprint footprint = known.at(tensor);
    // A tensor holds no more than its equations give from those guesses.
    if (cycle.kind != Stratum::Kind::Recurrence && !footprint.isDense())
      if (Footprint once = estimateAlone(tensor); !once.isDense() && once.logSize() < footprint.logSize())
        footprint = std::move(once);
    limitToRanges(tensor, footprint);
    known[tensor] = std::move(footprint);
  }
}

/// Gives each axis all the values that can reach it, and each tensor the geometric mean of its first size and a full
/// table. A stepped axis is left unlimited.
void Estimates::spreadThroughCycle(const Stratum& cycle) {
  constexpr int mostVisits = 3;
  std::map<TensorId, std::set<TensorId>> readers;
  std::map<TensorId, std::vector<Expr>> presences;
  for (const TensorId tensor : cycle.tensors) {
    known[tensor] = singleElement(program[tensor].rank());
    for (const Equation& equation : firstEquations[static_cast<size_t>(tensor)]) {
      presences[tensor].push_back(multiply(conjunctsThroughExists(presenceOf(equation.body))));
      for (const Expr& read : accessesIn(equation))
        readers[read->tensor].insert(tensor);
    }
  }

  std::map<TensorId, double> logFirstSize;
  std::map<TensorId, int> visits;
  const auto isUnreached = [&](const Expr& conjunct) {
    const Expr& read = conjunct.is(Op::Present) ? conjunct[0] : conjunct;
    return read.is(Op::Access) && cycle.contains(read->tensor) && !logFirstSize.contains(read->tensor);
  };
  std::deque<TensorId> pending(cycle.tensors.begin(), cycle.tensors.end());
  for (; !pending.empty(); pending.pop_front()) {
    const TensorId tensor = pending.front();
    const std::vector<Equation>& equations = firstEquations[static_cast<size_t>(tensor)];
    std::optional<Footprint> first, widest;
    for (size_t number = 0; number < equations.size() && visits[tensor] < mostVisits; ++number) {
      const Expr& presence = presences[tensor][number];
      if (std::ranges::any_of(factorsOf(presence), isUnreached))
        continue;
      Footprint domains = domainsOf(addressesOf(ofConjuncts(presence)));
      widen(domains, equations[number].allIndices());
      const Footprint reach = ofPositions(equations[number].indices, domains);
      widest = widest ? united(*widest, reach) : reach;
      if (!logFirstSize.contains(tensor))
        accumulate(first, footprintOf(equations[number]));
    }
    if (!widest)
      continue;
    ++visits[tensor];
    const bool isNew = first && logFirstSize.emplace(tensor, first->logSparseSize()).second;
    const std::vector<size_t> stepped = steppedAxesOf(cycle, tensor);
    std::vector<double> logCounts{0, 0};
    for (Column& column : widest->columns) {
      if (std::ranges::count(stepped, size_t{column.index}) > 0)
        column = {column.index, Footprint::unlimited, true, Binding::Alone};
      logCounts.push_back(column.isDense ? 0 : logCountOf(column));
    }
    // A wide relation is as a rule a pair of keys, so only its two largest axes count.
    std::ranges::sort(logCounts, std::greater());
    widest->resize(
        std::max({logCounts[0], logFirstSize[tensor], (logFirstSize[tensor] + logCounts[0] + logCounts[1]) / 2}));
    const bool grew = widest->logSize() > known[tensor].logSize() + 0.2;
    known[tensor] = *widest;
    for (const TensorId reader : readers[tensor])
      if ((isNew || grew) && std::ranges::find(pending.begin() + 1, pending.end(), reader) == pending.end())
        pending.push_back(reader);
  }
}

Footprint Estimates::ofCondition(const Expr& condition) const {
  switch (condition->op) {
  case Op::Access: return ofAccess(condition);
  case Op::Present: return ofAccess(condition[0]);
  case Op::Equal: return ofEquality(condition);
  case Op::Multiply: return joined(addressesOf(ofConjuncts(condition)));
  case Op::Exists: return contracted(addressesOf(ofConjuncts(condition[0])), idsOf(condition->free));
  default: break;
  }
  Footprint footprint;
  if (condition.is(Op::Any))
    for (const Expr& part : condition->operands)
      footprint = &part == &condition[0] ? ofCondition(part) : united(footprint, ofCondition(part));
  widen(footprint, condition->free);
  return footprint;
}

std::vector<Footprint> Estimates::ofConjuncts(const Expr& condition) const {
  std::vector<Footprint> parts;
  for (const Expr& conjunct : factorsOf(condition))
    parts.push_back(ofCondition(conjunct));
  return parts;
}

Footprint Estimates::ofAccess(const Expr& access) const {
  const Footprint& whole = footprintOf(access->tensor);
  Footprint footprint;
  footprint.logDensity = whole.logDensity;
  footprint.logCore = whole.logCore;
  widen(footprint, access->free);
  for (const Column& axis : whole.columns)
    for (const Index& index : access[axis.index]->free) {
      const Expr& position = access[axis.index];
      if (!isSolvable(position, index))
        continue;
      Column& column = *std::ranges::find(footprint.columns, index.id, &Column::index);
      column.logDistinct = std::min(column.logDistinct, axis.logDistinct);
      column.isDense = column.isDense && axis.isDense;
      column.isCore = axis.isCore && position.is(Op::Index);
      column.binding = std::max(column.binding, position->free.size() == 1 ? Binding::Alone : Binding::GivenOthers);
    }
  footprint.resize(footprint.logSparseSize());
  return footprint;
}

Footprint Estimates::ofPositions(const Exprs& positions, const Footprint& indices) const {
  Footprint footprint;
  IndexSet seen, repeated;
  for (const Expr& position : positions)
    for (const Index& index : position->free)
      (seen.contains(index) ? repeated : seen).insert(index);
  double logCombinations = indices.logSparseSize();
  for (const Index& index : repeated)
    logCombinations += indices.find(index.id)->isDense ? logCountOf(*indices.find(index.id)) : 0;
  for (const Expr& position : positions) {
    const bool isDense = std::ranges::all_of(position->free, [&](const Index& index) {
      return indices.find(index.id)->isDense && !repeated.contains(index);
    });
    footprint.columns.push_back({static_cast<uint32_t>(footprint.columns.size()), logValuesOf(position, indices),
                                 isDense, Binding::Alone,
                                 position.is(Op::Index) && indices.find(position->index().id)->isCore});
  }
  footprint.logCore = indices.logCore;
  footprint.resize(logCombinations);
  return footprint;
}

} // namespace tl::ir
