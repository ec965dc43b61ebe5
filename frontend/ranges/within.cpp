#include "frontend/ranges/own_range.h"
#include "frontend/ranges/ranges.h"
#include "ir/equations/presence.h"

#include <algorithm>

namespace tl::frontend {
namespace {

using namespace ir;

class WithinInference {
public:
  explicit WithinInference(Ranges& ranges) : ranges(ranges), program(ranges.program), definitions(program) {}

  void run() {
    for (const Stratum& stratum : stratify(program)) {
      std::vector<AxisRef> open;
      for (const TensorId tensor : stratum.tensors)
        for (size_t axis = 0; program[tensor].isComputed() && axis < program[tensor].rank(); ++axis) {
          if (ranges.steps.isStepped({tensor, axis}))
            continue;
          if (ranges.keepsToRanges(tensor))
            withinOf({tensor, axis}) = ranges.intervalOf(ranges.nodeOf({tensor, axis}));
          if (!withinOf({tensor, axis}))
            open.push_back({tensor, axis});
        }
      // In a cycle, guess from any one equation, and then drop the guesses that some equation does not bear out.
      for (bool moved = true; moved;) {
        moved = false;
        for (const AxisRef axis : open)
          if (!withinOf(axis) && (withinOf(axis) = guess(axis, stratum)))
            moved = true;
      }
      for (bool moved = true; moved;) {
        moved = false;
        for (const AxisRef axis : open)
          if (withinOf(axis) && !holds(axis, *withinOf(axis))) {
            withinOf(axis).reset();
            moved = true;
          }
      }
    }
  }

private:
  std::optional<TensorId>& withinOf(AxisRef axis) { return program[axis.tensor].axes[axis.axis].within; }

  std::optional<TensorId> guess(AxisRef axis, const Stratum& stratum) {
    std::optional<TensorId> found;
    for (const size_t position : definitions[axis.tensor]) {
      const Equation& equation = program.equations[position];
      if (!found && equation.indices[axis.axis].is(Op::Index))
        standsOn(presenceOf(equation.body), equation.indices[axis.axis]->index(), [&](AxisRef other) {
          const auto range = ranges.fillers.contains(other.tensor) ? std::optional(other.tensor) : withinOf(other);
          // A set of values would not help to store a relation.
          if (!found && range && !stratum.contains(*range) &&
              (program[*range].interval() != nullptr || !program[axis.tensor].isRelation))
            found = range;
          return found.has_value();
        });
    }
    return found;
  }

  bool holds(AxisRef axis, TensorId range) {
    const Interval* interval = program[range].interval();
    const auto fillers = ranges.fillers.find(range);
    const auto isInside = [&](AxisRef other) {
      const std::optional<TensorId> within = withinOf(other);
      if (other.tensor == range || within == range)
        return true;
      if (fillers != ranges.fillers.end() &&
          (fillers->second.contains(other) || (within && fillers->second.contains({*within, 0}))))
        return true;
      return within && interval != nullptr && program[*within].interval() != nullptr &&
             liesInside(*program[*within].interval(), *interval);
    };
    return std::ranges::all_of(definitions[axis.tensor], [&](size_t position) {
      const Equation& equation = program.equations[position];
      const Expr& left = equation.indices[axis.axis];
      if (left.is(Op::Index))
        return standsOn(presenceOf(equation.body), left->index(), isInside);
      return interval != nullptr && left.is(Op::Integer) && liesInside({left, left + integer(1)}, *interval);
    });
  }

  Ranges& ranges;
  Program& program;
  const Definitions definitions;
};

} // namespace

void inferWithin(Ranges& ranges) {
  WithinInference(ranges).run();
}

} // namespace tl::frontend
