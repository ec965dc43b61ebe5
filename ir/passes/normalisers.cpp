#include "ir/passes/normalisers.h"

#include "ir/equations/presence.h"
#include "ir/passes/ranges.h"

namespace tl::ir {
namespace {

Expr equal(const Expr& a, const Expr& b) {
  return binary(Op::Equal, a, b);
}

Expr squared(const Expr& value) {
  return binary(Op::Power, value, real(2));
}

class Expansion {
public:
  Expansion(Program& program, Equation source)
      : program(program), equation(std::move(source)), input(equation.body[0]), isPresent(presenceOf(input)),
        dotted(equation.body->indices.begin(), equation.body->indices.end()) {
    IndexSet seen;
    for (const Expr& position : input->operands)
      for (const Index& index : position->free)
        if (seen.insert(index).second) {
          elementAxes.push_back(variable(index));
          if (!dotted.contains(index))
            rowAxes.push_back(variable(index));
        }
  }

  Expr value() {
    switch (equation.body->normaliser) {
    case Normaliser::Softmax: {
      const Expr weight = define("Exp", elementAxes, isPresent * call(Function::Exp, {input - peakOf(input)}));
      return weight / define("Total", rowAxes, weight);
    }
    case Normaliser::LogSoftmax: {
      const Expr peak = peakOf(input);
      const Expr total = sumOver(isPresent * call(Function::Exp, {input - peak}));
      return isPresent * (input - peak - define("LogTotal", rowAxes, present(peak) * call(Function::Log, {total})));
    }
    case Normaliser::LayerNorm: {
      const Expr count = define("Count", rowAxes, isPresent);
      const Expr mean = define("Mean", rowAxes, sumOver(input) / count);
      const Expr variance = sumOver(isPresent * squared(input - mean)) / count;
      return scaled(isPresent * (input - mean), variance + real(layerNormEpsilon), mean);
    }
    case Normaliser::Length: {
      const Expr squares = define("Squares", rowAxes, squared(input));
      return input /
             define("Length", rowAxes, present(squares) * call(Function::Sqrt, {squares + equal(squares, real(0))}));
    }
    case Normaliser::Argmax: return firstLargest(input, peakOf(input));
    case Normaliser::Sample: {
      // A race of exponential clocks, which is the Gumbel trick with one logarithm fewer. The root keeps the order, and
      // is NaN for a negative weight.
      const Expr speed = input / negate(call(Function::Log, {equation.body[1]}));
      const Expr key = define("Key", elementAxes, call(Function::Sqrt, {speed})), peak = peakOf(key);
      return firstLargest(key, peak) * call(Function::Sign, {peak});
    }
    case Normaliser::Rank: break;
    }
    return equation.body;
  }

private:
  Expr define(const std::string& role, const Exprs& axes, const Expr& body,
              std::optional<Reducer> combine = Reducer::Sum) {
    Tensor part{.name = role + program[equation.target].name,
                .isRelation = !combine,
                .combine = combine.value_or(Reducer::Sum),
                .isTemporary = true,
                .location = equation.location};
    for (const Expr& axis : axes)
      part.axes.push_back({axis->type, rangeOf(program, isPresent, axis->index())});
    const TensorId tensor = program.add(std::move(part));
    program.equations.push_back({tensor, axes, body, equation.location});
    return program.access(tensor, axes);
  }

  Expr peakOf(const Expr& values) { return define("Peak", rowAxes, values, Reducer::Max); }
  Expr sumOver(const Expr& values) { return define("Total", rowAxes, values); }

  Expr scaled(const Expr& values, const Expr& variance, const Expr& row) {
    return values * define("Scale", rowAxes, present(row) / call(Function::Sqrt, {variance}));
  }

  /// Whether the one dotted index counts from 0, and a real holds each of its values exactly.
  bool fitsReal() const {
    const std::optional<TensorId> range =
        dotted.size() == 1 ? rangeOf(program, isPresent, *dotted.begin()) : std::nullopt;
    const Interval* interval = range ? program[*range].interval() : nullptr;
    const int64_t exactLimit = int64_t{1} << (program.precision == 32 ? 24 : 53);
    return interval && interval->begin == integer(0) &&
           (integerIn(interval->end) ? interval->end->integer <= exactLimit : program.precision == 64);
  }

  /// A NaN counts as the largest, as it does for `max` and `rank`.
  Expr firstLargest(const Expr& values, const Expr& peak) {
    const Expr isBelow = binary(Op::NotEqual, values, peak) * equal(values, values);
    if (fitsReal()) {
      const Expr position = variable(*dotted.begin());
      const Expr beyondAll = real(1e30) * isBelow;
      return isPresent * equal(position, define("First", rowAxes, isPresent * (position + beyondAll), Reducer::Min));
    }
    // `rank` breaks ties in index order.
    const Expr tied =
        define("Tied", elementAxes, define("AtPeak", elementAxes, isPresent * equal(isBelow, real(0)), std::nullopt));
    Node rank = *equation.body;
    rank.normaliser = Normaliser::Rank;
    rank.operands = {tied};
    return isPresent * (tied * equal(define("Place", elementAxes, Expr(std::move(rank))), real(0)) + real(0));
  }

  Program& program;
  const Equation equation;
  const Expr input, isPresent;
  const IndexSet dotted;
  Exprs elementAxes, rowAxes;
};

} // namespace

void expandNormalisers(Program& program) {
  for (size_t position = 0, count = program.equations.size(); position < count; ++position)
    if (program.equations[position].body.is(Op::Normalise)) {
      const Expr value = Expansion(program, program.equations[position]).value();
      program.equations[position].body = value;
    }
}

} // namespace tl::ir
