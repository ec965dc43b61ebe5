#include "ir/equations/print.h"
#include "ir/equations/reach.h"
#include "ir/learning/batches.h"
#include "ir/learning/learning.h"
#include "ir/learning/optimisers.h"
#include "ir/learning/parts.h"
#include "ir/learning/step_copy.h"

#include <fmt/format.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace tl::ir {
namespace {

TensorSet parametersOf(const Program& program) {
  TensorSet parameters;
  for (const TensorId tensor : program.ids())
    if (program[tensor].isLearned)
      parameters.insert(tensor);
  return parameters;
}

void checkParameters(const Program& program, const Training& training, const TensorSet& parameters) {
  const std::string& loss = program[training.loss].name;
  if (parameters.empty())
    throw ProgramError(training.location,
                       fmt::format("nothing is learned: name with 'learn' the tensors that '{}' should move", loss));
  const TensorSet active = activeTensors(program, training.loss, parameters);
  for (const TensorId parameter : parameters)
    if (!active.contains(parameter))
      throw ProgramError(program[parameter].location,
                         fmt::format("no gradient of '{}' reaches '{}', so it cannot be learned: use it in the loss, "
                                     "and not only under step, argmax, a comparison or a rule",
                                     loss, program[parameter].name));
}

/// A tensor for each parameter that holds the gradient of `loss`.
std::map<TensorId, TensorId> addGradients(Program& program, TensorId loss, const TensorSet& parameters,
                                          const Location& location) {
  std::map<TensorId, TensorId> gradients;
  for (const TensorId parameter : parameters) {
    const Exprs element = program.freshIndices(parameter);
    const Expr gradient(
        Node{.op = Op::Gradient, .type = Type::Real, .operands = {program.access(parameter, element)}, .tensor = loss});
    gradients[parameter] = addAlike(program, parameter, "Slope");
    program.equations.push_back({gradients[parameter], element, gradient, location});
  }
  return gradients;
}

/// A scalar for an option that is settled before the first step.
std::optional<TensorId> fixedOption(Program& program, const Training& training, const std::string& option,
                                    const std::string& name, const TensorSet& changing) {
  if (!training.options.contains(option))
    return std::nullopt;
  const Expr& value = training.options.at(option);
  if (containsIf(value, [&](const Expr& part) { return part->namesTensor() && changing.contains(part->tensor); }))
    throw ProgramError(training.location,
                       fmt::format("'{}' is settled before training, so it cannot depend on a learned tensor or on "
                                   "the counter",
                                   option));
  return defineScalar(program, name, value, training.location)->tensor;
}

/// Leaves out how long training goes on, so that a finished run can be made longer, and all that comes after it.
uint64_t fingerprintOf(const Program& program, const Training& training) {
  std::string text = fmt::format("{} {}", int(training.optimiser), training.maximize);
  TensorSet needed{training.loss, training.best.value_or(training.loss)};
  for (const auto& [option, value] : training.options)
    if (option != "epochs" && option != "steps") {
      text += option + print(program, value);
      collectTensors(value, needed);
    }
  needed = neededFor(program, needed);
  for (const Equation& equation : program.equations)
    if (needed.contains(equation.target))
      text += print(program, equation);
  return XXH3_64bits(text.data(), text.size());
}

TrainingLoop loopOf(Program& program, const Training& training) {
  const TensorSet parameters = parametersOf(program);
  checkParameters(program, training, parameters);
  TrainingLoop loop{.lossName = program[training.loss].name,
                    .best = training.best,
                    .fingerprint = fingerprintOf(program, training),
                    .location = training.location};
  loop.counter = training.counter ? *training.counter : program.add({.name = "Step", .location = training.location});
  TensorSet state = parameters;
  state.insert(loop.counter);

  const TensorSet changing = dependentsOf(program, state);
  loop.epochs = fixedOption(program, training, "epochs", "Epochs", changing);
  loop.steps = fixedOption(program, training, "steps", "Steps", changing);
  const auto batchSize = fixedOption(program, training, "batch", "BatchSize", changing);

  const auto copies = copyForStep(program, training.loss, state, whole(program.access(loop.counter, {})));
  Renaming originals;
  for (const auto& [original, copy] : copies)
    originals[copy] = original;
  loop.loss = copies.contains(training.loss) ? copies.at(training.loss) : training.loss;
  if (batchSize)
    restrictToBatch(program, training, originals, *batchSize, loop);
  loop.updates = addOptimiser(program, training, addGradients(program, loop.loss, parameters, training.location));
  return loop;
}

} // namespace

void lowerTraining(Program& program) {
  if (program.training) {
    program.loop = loopOf(program, *program.training);
    program.training.reset();
  }
  removeDropout(program);
}

void exposeGradients(Program& program) {
  if (program.training)
    addGradients(program, program.training->loss, parametersOf(program), program.training->location);
}

} // namespace tl::ir
