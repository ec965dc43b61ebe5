"""Gradients by finite differences, and training by PyTorch's definitions of the optimisers."""

import math
import random
from dataclasses import replace

from .. import syntax as s
from .evaluation import Evaluation
from .undecided import Undecided

GRADIENT_SAMPLES = 5
WIDTH = 1e-5
SECOND_WIDTH = 1e-4


def smooth(up, down):
    """The mean of the slopes on the two sides of a point."""
    if not math.isclose(up, down, rel_tol=1e-3, abs_tol=1e-3):
        raise Undecided("a kink")
    return (up + down) / 2


def slopes(evaluation, loss, name, keys):
    """Of the loss, at some elements of a tensor."""
    table, middle = evaluation.tables[name], evaluation.scalar(loss)

    def slope(key, change):
        evaluation.change({name: table | {key: table[key] + change}})
        return (evaluation.scalar(loss) - middle) / change

    found = {key: smooth(slope(key, WIDTH), slope(key, -WIDTH)) for key in keys}
    evaluation.change({name: table})
    return found


def second_slopes(evaluation, loss, name, keys):
    """The gradient of a gradient's sum is the rate at which that gradient changes as all elements rise together."""
    table = evaluation.tables[name]

    def slopes_after(change):
        evaluation.change({name: {key: value + change for key, value in table.items()}})
        return slopes(evaluation, loss, name, keys)

    below, middle, above = map(slopes_after, (-SECOND_WIDTH, 0, SECOND_WIDTH))
    return {k: smooth((above[k] - middle[k]) / SECOND_WIDTH, (middle[k] - below[k]) / SECOND_WIDTH) for k in keys}


def gradient(evaluation, loss, name, is_second):
    """Only a few elements are estimated."""
    if any(name in s.names_in(e.body) for e in evaluation.equations if e.name in evaluation.cycles[name]):
        raise Undecided("a gradient for a tensor on a cycle")
    keys = sorted(evaluation.tables[name])
    count = 0 if {loss.name, name} & evaluation.drawn else min(len(keys), GRADIENT_SAMPLES)
    some = random.Random(0).sample(keys, count)
    return dict.fromkeys(keys) | (second_slopes if is_second else slopes)(evaluation, loss, name, some)


class Optimiser:
    """Weights and gradients are keyed by tensor and element."""

    def __init__(self, training):
        self.training = training
        self.first, self.second, self.steps = {}, {}, 0

    def step(self, weights, gradients, rate):
        norm = math.hypot(*gradients.values())
        # A parameter that no gradient reaches is refused, and steep steps magnify the error of the estimate.
        if not 1e-4 < norm < 20:
            raise Undecided("a flat or a steep loss")
        scale = min(1, self.training.option("clip", math.inf) / (norm + 1e-6))
        scale *= -1 if self.training.verb == "maximize" else 1
        decay = self.training.option("decay", 0.01) * (self.training.optimiser == "adamw")
        self.steps += 1
        return {at: weights[at] * (1 - rate * decay) - rate * self.move(at, scale * gradients[at]) for at in weights}

    def move(self, at, slope):
        if self.training.optimiser == "sgd":
            self.first[at] = self.training.option("momentum", 0) * self.first.get(at, 0) + slope
            return self.first[at]
        self.first[at] = 0.9 * self.first.get(at, 0) + 0.1 * slope
        self.second[at] = 0.999 * self.second.get(at, 0) + 0.001 * slope**2
        size = math.sqrt(self.second[at] / (1 - 0.999**self.steps))
        if size < 1e-3:
            raise Undecided("a slope so small that Adam magnifies its rounding")
        return self.first[at] / (1 - 0.9**self.steps) / (size + 1e-8)


def within_a_step(program, indices, examples):
    """The loss looks only at `Batch`. Dropout keeps every element, which is one of the draws that it may make."""

    def change(tree):
        match tree:
            case s.Call("dropout", (kept, share)):
                return s.Quotient(kept, s.Number(1 - share.value))
            case s.Equation(_, s.Access(_, positions), operator) if indices and positions == indices:
                scale = [s.Access("Scale", ())] * (operator == "sum")
                return replace(tree, body=s.product(s.Access("Batch", indices, True), *scale, tree.body))
        return tree

    added = [s.Data("Batch", (), dict.fromkeys(examples, 1.0), True), s.Data("Scale", (), {(): 1.0})]
    return [*added, *(s.rewrite(statement, change) for statement in program)]


def examples_of(evaluation, indices, parameters):
    """The generator gives a batch's indices to one access, which is a whole right side."""
    if not indices:
        return [()]
    bodies = [e.body for e in s.of_kind(evaluation.program, s.Equation) if getattr(e.body, "positions", ()) == indices]
    decide_presence = {e.name for e in evaluation.equations if e.left.is_relation}
    decide_presence |= {until.name for until in s.of_kind(evaluation.program, s.Until)}
    if not bodies or not evaluation.tables[bodies[0].name] or decide_presence & evaluation.readers(parameters):
        raise Undecided("no examples, or ones that a parameter may decide")
    return sorted(evaluation.tables[bodies[0].name])


def tables_of(weights):
    tables = {}
    for (name, key), value in weights.items():
        tables.setdefault(name, {})[key] = value
    return tables


def first_highest(scored):
    scores = sorted(score for score, _ in scored)
    if len(scores) > 1 and scores[-1] - scores[-2] < 1e-3:
        raise Undecided("rounding could decide the best epoch")
    return next(weights for score, weights in scored if score == scores[-1])


def trained(program):
    """The evaluation at the end. The examples are taken in their order, where the compiler shuffles them."""
    parameters = [equation.name for equation in s.of_kind(program, s.Equation) if equation.is_learned]
    if not parameters or not s.of_kind(program, s.Training):
        raise Undecided("half a training run")
    (training,) = s.of_kind(program, s.Training)
    counter = training.option("counter", s.Access("Step", ())).name
    program = [s.Data(counter, (), {(): 0.0}), *program]
    whole = Evaluation(program)
    indices = tuple(index for option in training.options for index in option.indices)
    examples = examples_of(whole, indices, parameters)
    size = training.option("batch", 1)
    batches = [examples[start : start + size] for start in range(0, len(examples), size)]
    inner = Evaluation(within_a_step(program, indices, examples))
    is_shuffled = len(batches) > 1 and not training.is_invariant
    if is_shuffled or training.loss.name in whole.drawn or any(s.calls(item, "dropout") for item in program):
        whole.drawn.update(parameters)
        inner.drawn.update(parameters)

    steps = min(training.option("steps", math.inf), training.option("epochs", math.inf) * len(batches))
    weights = {(name, key): value for name in parameters for key, value in whole.tables[name].items()}
    if steps * len(weights) > 120:
        raise Undecided("too much work")
    optimiser, scored = Optimiser(training), []
    rate, score = training.option("rate", 0.001), training.option("best")
    for step in range(steps):
        batch = batches[step % len(batches)]
        given = {counter: {(): step}, "Batch": dict.fromkeys(batch, 1.0), "Scale": {(): len(examples) / len(batch)}}
        inner.change(tables_of(weights) | given)
        found = {name: slopes(inner, training.loss, name, list(inner.tables[name])) for name in parameters}
        gradients = {(name, key): found[name][key] for name, key in weights}
        weights = optimiser.step(weights, gradients, inner.scalar(rate) if isinstance(rate, s.Access) else rate)
        if score and batch is batches[-1]:
            whole.change(tables_of(weights))
            scored.append((whole.scalar(score), weights))
    whole.change(tables_of(first_highest(scored) if score else weights))
    return whole
