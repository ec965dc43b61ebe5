#include "ir/learning/batches.h"

#include "ir/equations/presence.h"
#include "ir/equations/strata.h"
#include "ir/learning/parts.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace tl::ir {
namespace {

/// The tensors whose presence, and not only whose values, can change from step to step.
TensorSet withChangingPresence(const Program& program, TensorId counter) {
  TensorSet state{counter};
  for (const TensorId tensor : program.ids())
    if (program[tensor].isLearned)
      state.insert(tensor);
  const TensorSet changing = dependentsOf(program, state);
  const std::function<bool(const Expr&)> readsChangingValue = [&](const Expr& expr) {
    if (expr.is(Op::Access) && expr->type == Type::Real && changing.contains(expr->tensor))
      return true;
    return std::ranges::any_of(expr.is(Op::Present) ? expr[0]->operands : expr->operands, readsChangingValue);
  };
  TensorSet sources;
  for (const Equation& equation : program.equations) {
    const Tensor& target = program[equation.target];
    if (!target.isLearned && (readsChangingValue(target.isRelation ? equation.body : presenceOf(equation.body)) ||
                              std::ranges::any_of(equation.indices, readsChangingValue)))
      sources.insert(equation.target);
  }
  return dependentsOf(program, sources);
}

class Batcher {
public:
  Batcher(Program& program, const Training& training, const Renaming& originals)
      : program(program), training(training), originals(originals), definitions(program) {}

  /// A copy of the scalar, and of those that it is built from, that reduces over the batch alone.
  TensorId batched(TensorId scalar) {
    if (copies.contains(scalar))
      return copies[scalar];
    const TensorId copy = copies[scalar] = addCopy(program, scalar, "Batch");
    for (const size_t position : definitions[scalar]) {
      Equation equation = program.equations[position];
      equation.target = copy;
      location = equation.location;
      equation.body = batchedReduction(program[scalar].combine, equation.body->free, equation.body);
      program.equations.push_back(std::move(equation));
    }
    return copy;
  }

  std::optional<TrainingLoop::Batching> batching;

private:
  /// The body of a reduction over `indices`, which are all that it has free.
  Expr batchedReduction(Reducer reducer, const IndexSet& indices, const Expr& body) {
    Exprs example;
    for (const std::string& name : training.batchIndices)
      if (const auto index = std::ranges::find(indices, name, &Index::name); index != indices.end())
        example.push_back(variable(*index));
    if (example.size() < training.batchIndices.size() || reducer == Reducer::Product)
      return batchedParts(body);
    addExamples(example, body);
    return program.access(batching->batch, example) * (reducer == Reducer::Sum ? scale : real(1)) * batchedParts(body);
  }

  Expr batchedParts(const Expr& expr) {
    if (expr.is(Op::Reduce) && expr->free.empty())
      return withOperands(expr, {batchedReduction(expr->reducer, expr[0]->free, expr[0])});
    if (expr.is(Op::Access))
      return isPartOfLoss(program[expr->tensor], expr->tensor) ? program.access(batched(expr->tensor), {}) : expr;
    return mapOperands(expr, [&](const Expr& operand) { return batchedParts(operand); });
  }

  /// A constant of the program keeps its whole value, but the count of an average follows its total.
  bool isPartOfLoss(const Tensor& tensor, TensorId id) const {
    return tensor.rank() == 0 && !tensor.isRelation && (originals.contains(id) || tensor.isTemporary);
  }

  void addExamples(const Exprs& example, const Expr& body) {
    if (!batching)
      declareBatch(example);
    for (size_t axis = 0; axis < example.size(); ++axis)
      if (program[batching->examples].axes[axis].type != example[axis]->type)
        throw ProgramError(location, fmt::format("the batch's index '{}' is an integer in one term of the loss and a "
                                                 "symbol in another: rename the one that is not batched",
                                                 training.batchIndices[axis]));
    // The step's own tensors will hold only what the batch needs.
    const Expr where = rewrite(presenceOf(body), [&](const Expr& part) { return renamed(part, originals); });
    program.equations.push_back({batching->examples, example, renameBound(where), location});
  }

  void declareBatch(const Exprs& example) {
    Tensor relation{.name = "Examples", .isRelation = true, .location = training.location};
    for (const Expr& index : example)
      relation.axes.push_back({index->type});
    const TensorId examples = program.add(relation);
    relation.name = "Batch";
    batching = {.examples = examples, .batch = program.add(relation)};
    const auto countOf = [&](TensorId rows) {
      return defineScalar(program, program[rows].name + "Count", program.access(rows, example), training.location);
    };
    const Expr all = countOf(examples);
    scale = defineScalar(program, "BatchScale", real(0) + all / countOf(batching->batch), training.location);
  }

  Program& program;
  const Training& training;
  const Renaming& originals;
  const Definitions definitions;
  Renaming copies;
  Location location;
  Expr scale;
};

} // namespace

void restrictToBatch(Program& program, const Training& training, const Renaming& originals, TensorId size,
                     TrainingLoop& loop) {
  Batcher batcher(program, training, originals);
  loop.loss = batcher.batched(loop.loss);
  const std::string indices = fmt::to_string(fmt::join(training.batchIndices, ", "));
  if (!batcher.batching)
    throw ProgramError(training.location,
                       fmt::format("no term of '{}', or of a scalar that it is built from, is reduced over [{}]: give "
                                   "'batch' the indices of an example, as the loss names them",
                                   loop.lossName, indices));
  if (withChangingPresence(program, loop.counter).contains(batcher.batching->examples))
    throw ProgramError(training.location,
                       fmt::format("the values of [{}] at which '{}' is present change as it learns, so they cannot be "
                                   "dealt into batches: multiply by a comparison of reals in place of a relation",
                                   indices, loop.lossName));
  loop.batching = batcher.batching;
  loop.batching->size = size;
}

} // namespace tl::ir
