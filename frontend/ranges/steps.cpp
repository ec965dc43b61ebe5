#include "frontend/ranges/steps.h"

#include "ir/equations/affine.h"
#include "ir/equations/steps.h"

#include <algorithm>

namespace tl::frontend {
namespace {

using namespace ir;

/// The constants that a left side has on stepped axes, by axis.
using Start = std::map<size_t, Expr>;

/// What a statement does with the index that it writes on a stepped axis.
struct Statement {
  /// Those of its temporaries too.
  std::map<TensorId, Exprs> lefts;
  std::optional<TensorId> target;
  int64_t written = 0;
  bool readsCycle = false;
  /// The user's tensors of the cycle that it reads, and the offsets.
  std::set<TensorId> sources;
  std::set<int64_t> reads;

  bool staysOnStep() const {
    return written == 0 && std::ranges::all_of(reads, [](int64_t read) { return read == 0; });
  }
};

/// One stepped index of a cycle: the outermost, or that of a recurrence within it.
class Level {
public:
  Level(const Draft& draft, const Definitions& definitions, const Stratum& cycle, const Stratum& level)
      : draft(draft), program(draft.program), cycle(cycle), level(level) {
    for (const TensorId tensor : level.tensors)
      for (const size_t position : definitions[tensor]) {
        noteStarts(position);
        if (!draft.origins[position].isCopy)
          noteStatement(program.equations[position]);
      }
  }

  std::vector<Steps::Contested> contestedIn(const Statement& statement) {
    std::vector<Steps::Contested> steps;
    for (const auto& [tensor, left] : statement.lefts) {
      const size_t axis = level.stepping.at(tensor).axis;
      const int64_t written = asShiftedIndex(left[axis])->second;
      for (const Start& start : starts[tensor]) {
        if (!start.contains(axis))
          continue;
        Exprs differences;
        for (const auto& [other, constant] : start)
          if (other != axis)
            differences.push_back(binary(Op::NotEqual, left[other], constant));
        Steps::Contested step{start.at(axis) - integer(written), anyOf(differences), {}, written, level.direction};
        for (const int64_t read : statement.reads)
          if (level.direction > 0 ? read < written : read > written)
            step.predecessors.push_back(step.step + integer(read));
        steps.push_back(std::move(step));
      }
    }
    return steps;
  }

  /// The statements that stay on a step of a tensor that others move on, and those that they read at that step.
  std::map<Index, Steps::Held> resting() {
    std::map<TensorId, std::set<int64_t>> moves;
    std::map<TensorId, std::vector<Index>> staying;
    for (const auto& [index, statement] : statements) {
      if (statement.target && statement.staysOnStep())
        staying[*statement.target].push_back(index);
      else if (statement.target && statement.readsCycle)
        moves[*statement.target].insert(statement.written);
    }
    std::map<Index, Steps::Held> found;
    for (const auto& [moved, offsets] : moves) {
      std::set<TensorId> seen{moved};
      for (std::vector<TensorId> pending{moved}; !pending.empty();) {
        const TensorId tensor = pending.back();
        pending.pop_back();
        for (const Index& index : staying[tensor]) {
          addHeld(found[index], statements.at(index), moved, offsets);
          for (const TensorId source : statements.at(index).sources)
            if (!moves.contains(source) && seen.insert(source).second)
              pending.push_back(source);
        }
      }
    }
    std::erase_if(found,
                  [](const auto& entry) { return entry.second.offsets.empty() && entry.second.constants.empty(); });
    return found;
  }

  /// Each statement has its own indices, so this keeps statements apart.
  std::map<Index, Statement> statements;

private:
  Start startOf(TensorId tensor, const Exprs& left) const {
    Start start;
    for (const size_t axis : steppedAxesOf(cycle, tensor))
      if (left[axis]->free.empty())
        start.emplace(axis, left[axis]);
    return start;
  }

  void noteStarts(size_t position) {
    const Equation& equation = program.equations[position];
    starts[equation.target].insert(startOf(equation.target, equation.indices));
    if (!draft.origins[position].isCopy || !equation.body.is(Op::Access))
      return;
    if (const auto* elements = std::get_if<Elements>(&program[equation.body->tensor].source))
      for (const Exprs& row : elements->rows)
        starts[equation.target].insert(startOf(equation.target, row));
  }

  void noteStatement(const Equation& equation) {
    const auto written = asShiftedIndex(equation.indices[level.stepping.at(equation.target).axis]);
    if (!written)
      return;
    Statement& statement = statements[written->first];
    statement.lefts.emplace(equation.target, equation.indices);
    if (!program[equation.target].isTemporary) {
      statement.target = equation.target;
      statement.written = written->second;
    }
    for (const Expr& read : accessesIn(equation)) {
      const auto shifted =
          level.contains(read->tensor) ? asShiftedIndex(read[level.stepping.at(read->tensor).axis]) : std::nullopt;
      statement.readsCycle = statement.readsCycle || shifted.has_value();
      if (shifted && !program[read->tensor].isTemporary) {
        statement.sources.insert(read->tensor);
        statement.reads.insert(shifted->second);
      }
    }
  }

  /// A step that is given whole is left as it is, unless the statement gives an edge that crosses it.
  void addHeld(Steps::Held& held, const Statement& statement, TensorId moved, const std::set<int64_t>& offsets) {
    held.tensor = moved;
    held.offsets.insert(offsets.begin(), offsets.end());
    held.offsets.erase(0);
    const size_t axis = level.stepping.at(moved).axis;
    const bool isEdge = !startOf(*statement.target, statement.lefts.at(*statement.target)).empty();
    for (const Start& start : starts[moved])
      if (start.contains(axis) && (start.size() > 1 || isEdge))
        held.constants.insert(start.at(axis));
  }

  const Draft& draft;
  const Program& program;
  const Stratum& cycle;
  const Stratum& level;
  std::map<TensorId, std::set<Start>> starts;
};

} // namespace

Steps::Steps(const Draft& draft, const std::vector<Stratum>& strata) {
  const Definitions definitions(draft.program);
  for (const Stratum& stratum : strata)
    add(draft, definitions, stratum, stratum);
}

void Steps::add(const Draft& draft, const Definitions& definitions, const Stratum& cycle, const Stratum& level) {
  if (level.kind != Stratum::Kind::Recurrence)
    return;
  for (const auto& [tensor, stepping] : level.stepping)
    stepped.insert({tensor, stepping.axis});
  Level found(draft, definitions, cycle, level);
  Recurrence recurrence{.resting = found.resting()};
  for (const auto& [index, statement] : found.statements) {
    if (statement.readsCycle)
      contested[index] = found.contestedIn(statement);
    else
      feeders.insert(index);
    if (!recurrence.resting.contains(index))
      (statement.readsCycle ? recurrence.stepping : recurrence.feeding).insert(index);
  }
  all.push_back(std::move(recurrence));
  for (const Stratum& inner : level.inner)
    add(draft, definitions, cycle, inner);
}

Expr Steps::factorFor(const Program& program, const Index& index, TensorId range, const IndexSet& indices) const {
  const Interval* interval = program[range].interval();
  Exprs factors{program.access(range, {variable(index)})};
  for (const auto& [step, isElsewhere, predecessors, written, direction] : contested.at(index)) {
    if (!isSubset(isElsewhere->free, indices))
      continue;
    if (interval != nullptr &&
        (constantDifference(interval->begin, step) > 0 || constantDifference(step, interval->end) >= 0))
      continue;
    Exprs inRange;
    for (const Expr& position : predecessors)
      if (interval == nullptr)
        inRange.push_back(
            anyOf({program.access(range, {position}), program.access(range, {position - integer(written)})}));
      else if (direction > 0)
        inRange.push_back(binary(Op::LessEqual, interval->begin + integer(std::min<int64_t>(written, 0)), position));
      else
        inRange.push_back(binary(Op::Less, position, interval->end + integer(std::max<int64_t>(written, 0))));
    factors.push_back(anyOf({binary(Op::NotEqual, variable(index), step), isElsewhere, multiply(inRange)}));
  }
  return multiply(factors);
}

} // namespace tl::frontend
