#include "ir/layout/catalogue.h"

#include "ir/equations/presence.h"
#include "ir/layout/conditions.h"
#include "ir/passes/overview.h"

#include <fmt/format.h>

namespace tl::ir {
namespace {

/// The same index for the same arguments in every program.
Index numberedIndex(size_t number, Type type) {
  return {UINT32_MAX - uint32_t(2 * number + (type == Type::Symbol ? 1 : 0)), type, "i"};
}

/// Equal for conditions that differ only in the names of indices and, mostly, the order of factors.
Expr inStandardForm(const Expr& expr, std::map<Index, Index>& names) {
  Node node = *expr;
  for (Index& index : node.indices)
    index = names.emplace(index, numberedIndex(names.size(), index.type)).first->second;
  if (node.type == Type::Condition && (node.op == Op::Multiply || node.op == Op::Any))
    std::ranges::stable_sort(node.operands, {}, [](const Expr& operand) { return operand->hash; });
  for (Expr& operand : node.operands)
    operand = inStandardForm(operand, names);
  if (node.type == Type::Condition && (node.op == Op::Multiply || node.op == Op::Any))
    std::sort(node.operands.begin(), node.operands.end());
  return Expr(std::move(node));
}

/// Whether the alternatives must be rules of their own: to give indices their values, or to take part in recursion.
bool needsOwnRules(const Expr& factor, const Exprs& factors, const Catalogue& catalogue, TensorId head) {
  if (!factor.is(Op::Any))
    return false;
  const auto cycle = catalogue.cycles.find(head);
  if (cycle != catalogue.cycles.end() && containsIf(factor, [&](const Expr& part) {
        return isAtom(part) && cycle->second->stratum.contains(part->tensor);
      }))
    return true;
  Exprs plain = factors;
  std::erase_if(plain, [](const Expr& other) { return other.is(Op::Any); });
  return !isSubset(factor->free, boundIndices(multiply(plain))) || containsIf(factor, isAtom);
}

/// A relation that is some columns of another, and holds just where the guard does. Tensors that share it need no
/// lookups.
std::optional<TensorId> projectionFor(const Catalogue& catalogue, const Exprs& indices, const Expr& guard) {
  std::set<TensorId> named;
  collectTensors(guard, named);
  const Facts none(catalogue);
  for (const auto& [tensor, jobs] : catalogue.jobs) {
    if (jobs.size() != 1 || !isAtom(jobs.front().guard) || !named.contains(jobs.front().guard->tensor) ||
        catalogue.rulesOf(tensor).empty() || catalogue.cycles.contains(tensor) ||
        !std::ranges::equal(catalogue.program[tensor].axes, indices, {}, &Axis::type,
                            [](const Expr& index) { return index->type; }))
      continue;
    const Expr atom = catalogue.program.access(tensor, indices);
    if (Facts(none, guard).implies(atom) && Facts(none, atom).implies(guard))
      return tensor;
  }
  return std::nullopt;
}

} // namespace

Catalogue::Catalogue(Program& program, const Surveys& surveys, const std::vector<Stratum>& strata)
    : program(program), estimates(program, surveys, strata) {}

Expr Catalogue::presence(const Expr& expr) const {
  return guardOf(presenceOf(expr));
}

Expr Catalogue::guardOf(const Expr& condition) const {
  if (isAtom(condition) || (condition.is(Op::Present) && !isTruth(condition))) {
    const Expr access = isAtom(condition) ? condition : condition[0];
    // An element is present only where the indices that it looks up are.
    Exprs guards;
    for (const Expr& factor : factorsOf(presenceOf(access)))
      guards.push_back(factor == condition ? presenceAt(access->tensor, access->operands) : guardOf(factor));
    return multiply(guards);
  }
  if (condition.is(Op::Multiply) || condition.is(Op::Any) || condition.is(Op::Not) || condition.is(Op::Exists))
    return mapOperands(condition, [this](const Expr& part) { return guardOf(part); });
  if (condition->type == Type::Condition)
    return condition;
  if (const auto number = numberIn(condition))
    return *number > 0 ? always() : never();
  return truthOf(isComparison(condition) ? condition : binary(Op::Less, real(0), condition));
}

Expr Catalogue::presenceAt(TensorId tensor, const Exprs& indices) const {
  if (const Interval* interval = program[tensor].interval())
    return inInterval(indices.front(), {withLastSteps(interval->begin), withLastSteps(interval->end)});
  const auto layout = layouts.find(tensor);
  if (layout == layouts.end())
    return program.access(tensor, indices);
  Substitution values;
  for (size_t axis = 0; axis < indices.size(); ++axis)
    values.emplace(layout->second.axes[axis], indices[axis]);
  return inModes(layout->second, indices) * substitute(renameBound(layout->second.filter), values);
}

Expr Catalogue::inModes(const Layout& layout, const Exprs& indices) const {
  Exprs conditions;
  for (const Mode& mode : layout.modes)
    conditions.push_back(presenceAt(mode.relation, mode.select(indices)));
  return multiply(conditions);
}

Expr Catalogue::withLastSteps(const Expr& expr) const {
  return rewrite(expr, [this](const Expr& part) {
    if (!part.is(Op::LastStep) || !part->text.empty())
      return part;
    if (const auto last = lastSteps.find({part->tensor, size_t(part->integer)}); last != lastSteps.end())
      return last->second;
    if (const auto range = boundedRangeOf(part))
      return gathered(range->end - integer(1));
    throw ProgramError(program[part->tensor].location,
                       fmt::format("'{}' has no last step on that axis", program[part->tensor].name));
  });
}

std::optional<Interval> Catalogue::boundedRangeOf(const Expr& bounded) const {
  const auto axis = size_t(bounded->integer);
  std::optional<TensorId> range = program[bounded->tensor].axes[axis].within;
  if (const auto layout = layouts.find(bounded->tensor); !range && layout != layouts.end())
    for (const Mode& mode : layout->second.modes)
      range = mode.axes == std::vector{axis} ? mode.relation : range;
  const Interval* interval = range ? program[*range].interval() : nullptr;
  if (interval == nullptr)
    return std::nullopt;
  return Interval{withLastSteps(interval->begin), withLastSteps(interval->end)};
}

std::span<const Job> Catalogue::rulesOf(TensorId tensor) const {
  const auto found = jobs.find(tensor);
  return found == jobs.end() || layouts.contains(tensor) ? std::span<const Job>() : found->second;
}

Expr Catalogue::support(const std::vector<Index>& indices, const Expr& guard, TensorId owner) {
  const auto isIndex = [](const Expr& operand) { return operand.is(Op::Index); };
  if (isAtom(guard) && guard->operands.size() == indices.size() && guard->free.size() == indices.size() &&
      std::ranges::all_of(guard->operands, isIndex))
    return guard;
  std::map<Index, Index> names;
  for (const Index& index : indices)
    names.emplace(index, numberedIndex(names.size(), index.type));
  const auto [known, isNew] = supports.try_emplace(inStandardForm(guard, names));
  if (const auto same = isNew ? projectionFor(*this, variables(indices), guard) : std::nullopt) {
    known->second = *same;
  } else if (isNew) {
    known->second = addRelation(indices, guard, owner, "Support");
    addRules(known->second, variables(indices), guard, program[owner].location);
  }
  return program.access(known->second, variables(indices));
}

TensorId Catalogue::addRelation(const std::vector<Index>& indices, const Expr& guard, TensorId owner,
                                std::string_view role) {
  const std::string stem = program[owner].name.substr(0, program[owner].name.find('\''));
  Tensor tensor{.name = fmt::format("{}_{}", stem, role), .isRelation = true, .location = program[owner].location};
  files::Survey size{1, {}};
  double largest = 1;
  double product = 1;
  for (const Index& index : indices) {
    tensor.axes.push_back({index.type});
    const Bounds bounds = boundsOn(index, factorsOf(guard));
    double most = bounds.isComplete() ? lengthOf(bounds.interval()) : 1;
    largest = std::max(largest, most);
    visit(guard, [&](const Expr& atom) {
      for (size_t axis = 0; isAtom(atom) && axis < atom->operands.size(); ++axis)
        if (atom[axis].uses(index)) {
          most = std::max(most, distinct(atom->tensor, axis));
          largest = std::max(largest, elements(atom->tensor));
        }
    });
    size.distinct.push_back(most);
    product *= most;
  }
  size.elements = std::min(product, largest);
  IndexSet opened;
  for (const Expr& factor : openedFactors(guard, opened))
    if (isAtom(factor) && isSubset({indices.begin(), indices.end()}, factor->free))
      size.elements = std::min(size.elements, elements(factor->tensor));
  for (double& count : size.distinct)
    count = std::min(count, size.elements);
  const TensorId id = program.add(std::move(tensor));
  sizes[id] = size;
  return id;
}

void Catalogue::addRules(TensorId relation, const Exprs& indices, const Expr& guard, const Location& location) {
  if (guard == never())
    return;
  IndexSet opened;
  Exprs factors = openedFactors(guard, opened);
  const auto choice = std::ranges::find_if(
      factors, [&](const Expr& factor) { return needsOwnRules(factor, factors, *this, relation); });
  if (choice == factors.end())
    return jobs[relation].push_back({relation, indices, multiply(factors), always(), location});
  constexpr size_t mostRules = 100'000;
  if (jobs[relation].size() > mostRules)
    throw ProgramError(location, "this equation has too many sums of sparse tensors: give some of them names");
  for (const Expr& part : Exprs((*choice)->operands)) {
    *choice = part;
    addRules(relation, indices, multiply(factors), location);
  }
}

TensorId Catalogue::addValues(TensorId owner, std::string_view role, Layout layout, Reducer combine) {
  const std::string stem = program[owner].name.substr(0, program[owner].name.find('\''));
  Tensor tensor{.name = fmt::format("{}_{}", stem, role), .combine = combine, .location = program[owner].location};
  for (const Index& axis : layout.axes)
    tensor.axes.push_back({axis.type});
  const TensorId id = program.add(std::move(tensor));
  layouts[id] = std::move(layout);
  return id;
}

double Catalogue::elements(TensorId tensor) const {
  if (const Interval* interval = program[tensor].interval())
    return lengthOf(*interval);
  if (const auto layout = layouts.find(tensor); layout != layouts.end()) {
    double product = 1;
    for (const Mode& mode : layout->second.modes)
      product *= elements(mode.relation);
    return product;
  }
  const auto size = sizes.find(tensor);
  return size != sizes.end() ? size->second.elements : estimates.elements(tensor);
}

double Catalogue::distinct(TensorId tensor, size_t axis) const {
  const auto size = sizes.find(tensor);
  return size != sizes.end() ? size->second.distinct[axis] : estimates.distinct(tensor, axis);
}

double Catalogue::stepsOfTraining() const {
  return std::max(2.0, trainingSteps(program, estimates));
}

double Catalogue::lengthOf(const Interval& interval) const {
  constexpr double unknownLength = 256;
  const std::function<double(const Expr&)> guess = [&](const Expr& expr) -> double {
    const Affine form = Affine::of(expr);
    auto sum = double(form.constant);
    for (const auto& [term, coefficient] : form.terms) {
      double value = unknownLength;
      if (term.is(Op::Call) && term->operands.size() == 2)
        value = term->function == Function::Min ? std::min(guess(term[0]), guess(term[1]))
                                                : std::max(guess(term[0]), guess(term[1]));
      else if (term.is(Op::FloorDivide))
        value = std::floor(guess(term[0]) / std::max(1.0, guess(term[1])));
      else if (term.is(Op::Multiply))
        value = guess(term[0]) * guess(multiply({term->operands.begin() + 1, term->operands.end()}));
      else if (term.is(Op::Size))
        value = estimates.valueOf(term).value_or(unknownLength);
      sum += double(coefficient) * value;
    }
    return sum;
  };
  const double length = guess(interval.end) - guess(interval.begin);
  return length >= 1 ? length : constantDifference(interval.end, interval.begin) ? 1 : unknownLength;
}

} // namespace tl::ir
