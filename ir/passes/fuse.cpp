#include "ir/passes/fuse.h"

#include "ir/equations/presence.h"
#include "ir/passes/cost.h"
#include "ir/passes/hoist.h"

#include "ir/passes/unfold.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tl::ir {
namespace {

/// A larger equation would run out of registers.
constexpr size_t mostNodes = 64;
constexpr size_t mostReductions = 3;

bool hasLoops(const Equation& equation) {
  return !equation.reducedIndices().empty() || containsOp(equation.body, Op::Reduce);
}

size_t reductionsIn(const Expr& expr) {
  size_t count = 0;
  visit(expr, [&](const Expr& part) { count += part.is(Op::Reduce); });
  return count;
}

/// Whether the equation gives every element of its dense tensor, as far as can be told.
bool fillsTarget(const Overview& overview, const Equation& equation) {
  const Footprint own = overview.estimates.footprintOf(equation);
  return arePlainIndices(equation.indices) && !equation.body.is(Op::Normalise) && !equation.body.is(Op::Gradient) &&
         own.isDense() && std::abs(own.logSize() - overview.estimates.footprintOf(equation.target).logSize()) < 1e-6;
}

void joinTerms(Overview& overview) {
  Program& program = overview.program;
  const Definitions definitions(program);
  std::vector<Equation> equations;
  for (const TensorId tensor : program.ids()) {
    const std::vector<size_t>& positions = definitions[tensor];
    const Stratum* cycle = overview.cycleOf(tensor);
    const auto isDenseTerm = [&](size_t position) {
      const Equation& equation = program.equations[position];
      // A sparse sum is quicker scattered than gathered.
      return fillsTarget(overview, equation) && overview.estimates.footprintOf(equation.body).isDense();
    };
    const bool joins = positions.size() > 1 && positions.size() <= mostReductions + 1 && !program[tensor].isRelation &&
                       program[tensor].combine == Reducer::Sum &&
                       (!cycle || cycle->kind == Stratum::Kind::Recurrence) &&
                       std::ranges::all_of(positions, isDenseTerm);
    if (!joins) {
      for (const size_t position : positions)
        equations.push_back(program.equations[position]);
      continue;
    }
    Equation sum = program.equations[positions.front()];
    Exprs terms;
    for (const size_t position : positions)
      terms.push_back(unfold(program, program.equations[position], sum.indices));
    sum.body = add(terms);
    equations.push_back(sum);
  }
  program.equations = std::move(equations);
}

class Fusion {
public:
  Fusion(const Overview& overview, bool mayRepeat) : overview(overview), mayRepeat(mayRepeat) {}

  bool allows(const Equation& definition, const Expr& access, const Scope& scope) {
    if (tensor != definition.target)
      visits.clear();
    tensor = definition.target;
    if (overview.program[*tensor].isRelation || !isEasyToFind(definition, scope.equation))
      return false;
    if (hasLoops(definition) && !overview.isEager && !suitsLoops(access, scope))
      return false;
    const Footprint evaluations = evaluationsOf(overview, scope);
    visits.push_back({evaluations.size() * overview.repetitionsOf(scope.equation.body, scope.equation.target),
                      operationCost(evaluations), scope.isWithin(isComparison)});
    return true;
  }

  bool pays(const Unfolding& unfolding) {
    const Equation& definition = unfolding.definition;
    const auto visited = std::exchange(visits, {});
    // Two copies may round differently, and one may be compared with a maximum of the other.
    if (visited.size() > 1 && (!mayRepeat || std::ranges::any_of(visited, &Visit::isCompared)))
      return false;
    if (std::ranges::any_of(unfolding.after, [](const Equation& after) {
          return nodeCountOf(after.body) > mostNodes || reductionsIn(after.body) > mostReductions;
        }))
      return false;
    if (tensor != definition.target || (overview.isEager && visited.size() == 1))
      return true;

    const Footprint& stored = overview.estimates.footprintOf(definition.target);
    const double size = overview.estimates.elements(definition.target);
    const double repetitions = overview.repetitionsOf(definition.body, definition.target);
    // A contraction is tiled over the loops around it only if it is evaluated once for each of its elements.
    if (hasLoops(definition))
      return visited.size() == 1 && visited[0].count <= 1.01 * size * repetitions;
    const double operations = operationsOf(definition.body);
    const double apart = repetitions * size * operations * operationCost(stored) +
                         tensorCost(stored, false, repetitions, false) + memoryPenaltyOf(overview, definition);
    double inPlace = 0;
    // Reading the tensor would be one operation.
    for (const Visit& visit : visited)
      inPlace += visit.count * std::max(0.0, operations - 1) * visit.operationCost;
    return inPlace <= apart;
  }

private:
  /// A store is little beside a sum, so a sum is moved only where it is sure to run as often, and as fast, as before.
  bool suitsLoops(const Expr& access, const Scope& scope) const {
    const bool isSummed = scope.binder() || !scope.equation.reducedIndices().empty();
    return access->free == freeIndices(scope.bodies()) &&
           (!isSummed || overview.estimates.footprintOf(access->tensor).isDense());
  }

  /// Whether the reader can tell which elements are present without a join, and sum them without a search.
  bool isEasyToFind(const Equation& definition, const Equation& reader) const {
    const Estimates& estimates = overview.estimates;
    IndexIds sparse;
    for (const Footprint::Column& column : estimates.footprintOf(definition.body).columns)
      if (!column.isDense)
        sparse.push_back(column.index);
    const bool sumsSparse = !std::ranges::includes(idsOf(freeIndices(definition.indices)), sparse);
    // Unless the sparse tensor has rows to go by, each element would walk all of it.
    const bool hasRows =
        definition.indices.empty() || std::ranges::any_of(freeIndices(definition.indices), [&](const Index& index) {
          return std::ranges::binary_search(sparse, index.id);
        });
    if (sumsSparse)
      return hasRows && !reordersTable(definition) && estimates.footprintOf(definition.target).isDense() &&
             estimates.footprintOf(reader.body).isDense();
    return sparse.empty() || std::ranges::any_of(factorsOf(presenceOf(definition.body)), [&](const Expr& conjunct) {
             return (conjunct.is(Op::Access) || conjunct.is(Op::Present)) &&
                    std::ranges::includes(idsOf(conjunct->free), sparse);
           });
  }

  /// Whether one pass over a table as it is stored would give way to a copy in another order, which is read only once.
  bool reordersTable(const Equation& definition) const {
    if (overview.isEager || overview.cycleOf(definition.target) != nullptr ||
        overview.repetitionsOf(definition.body, definition.target) > 1)
      return false;
    const IndexSet head = freeIndices(definition.indices);
    return containsIf(definition.body, [&](const Expr& part) {
      return part.is(Op::Access) && overlaps(part->free, head) && !overlaps(part[0]->free, head) &&
             !part[0]->free.empty() && !overview.estimates.footprintOf(part->tensor).isDense();
    });
  }

  struct Visit {
    double count, operationCost;
    bool isCompared;
  };

  const Overview& overview;
  const bool mayRepeat;
  /// The accesses to `tensor` that have been allowed so far.
  std::optional<TensorId> tensor;
  std::vector<Visit> visits;
};

} // namespace

void fuse(Overview& overview) {
  joinTerms(overview);
  // A tensor that is read once goes first: its reader may then be too dear to repeat.
  for (const bool mayRepeat : {false, true}) {
    Fusion fusion(overview, mayRepeat);
    unfoldTensors(overview, {[&](const Equation& definition, const Expr& access, const Scope& scope) {
                               return fusion.allows(definition, access, scope);
                             },
                             [&](const Unfolding& unfolding) { return fusion.pays(unfolding); }});
  }
}

} // namespace tl::ir
