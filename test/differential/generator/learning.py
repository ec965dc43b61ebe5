"""Adds a loss to a program, and then its gradients or a few steps of training."""

from dataclasses import replace

from .. import syntax as s
from .builder import Scope, dense, volume

# No other statement has these names, so a batch takes only the sum that it is meant to.
EXAMPLE = (s.Index("e1"), s.Index("e2"))


def whole(builder, name):
    return Scope(builder).access(builder.tensors[name], reuse=0)


def summed(body, kept=()):
    indices = tuple(index for index in s.free(body) if index not in kept)
    return s.Reduction("sum", indices, body) if indices else body


def wave(access):
    return s.call("sin", s.product(s.Number(0.5), access))


def real_results(builder):
    equations = s.of_kind(builder.statements, s.Equation)
    return list(dict.fromkeys(equation.name for equation in equations if not equation.left.is_relation))


def real_sources(builder, name):
    """The real tensors that one is computed from."""
    program = builder.statements
    names = [other for other in dict.fromkeys(item.name for item in program) if other not in builder.index_arrays]
    names = [other for other in names if other != name and not builder.tensors[other].is_relation]
    return [other for other in names if all(item.name != name for item in s.without(program, [other]))]


def gradients(builder):
    """For some of the data, and now and then for a computed tensor."""
    if not (results := real_results(builder)):
        return
    loss = builder.named(Scope(builder), [], s.total(*(summed(wave(whole(builder, name))) for name in results[-2:])))
    names = [name for name in real_sources(builder, loss.name) if name not in results or builder.chance(0.3)]
    for name in builder.some(names, 2):
        of = whole(builder, name)
        gradient = s.Gradient(f"Grad{name}", loss, of, is_second=builder.chance(0.15))
        builder.statements += [gradient, s.Query(s.Access(gradient.name, of.positions))]


def learn(builder, name, may_be_random=False):
    """Turns an array into a parameter that starts at its values. Gives accesses to both."""
    (data,) = [item for item in builder.statements if item.name == name]
    parameter, start = whole(builder, name), builder.declare(builder.tensors[name].axes, is_array=True)
    builder.statements.remove(data)
    if may_be_random and builder.chance(0.1):
        left = replace(parameter, positions=tuple(map(s.Declared, parameter.positions, data.shape)))
        builder.add(left, s.RandomStart(), is_learned=True)
    else:
        builder.statements.append(replace(data, name=start.name))
        builder.add(parameter, start.at(*parameter.positions), is_learned=True)
    builder.statements.append(s.Query(parameter))
    return parameter, start.at(*parameter.positions)


def over_examples(builder, each):
    """The sum or the mean that a batch takes a part of."""
    examples = replace(each, positions=EXAMPLE[: len(each.positions)])
    return builder.named(Scope(builder), [], examples, builder.pick(["sum", "avg"]) if each.positions else "sum")


def batch_option(each, size):
    return s.Option("batch", size, EXAMPLE[: len(each.positions)])


def optimiser_options(builder, optimiser, loss):
    scope, options = Scope(builder), {"rate": builder.pick([0.05, 0.1])}
    if builder.chance(0.3):
        options["counter"] = builder.declare([]).at()
        options["rate"] = builder.named(scope, [], s.Quotient(s.Number(0.1), s.total(s.Number(1), options["counter"])))
    if optimiser != "adam" and builder.chance(0.6):
        options["momentum" if optimiser == "sgd" else "decay"] = 0.5
    if builder.chance(0.3):
        options["clip"] = builder.pick([0.25, 2])
    if builder.chance(0.25):
        score = builder.named(scope, [], s.call("sin", s.product(s.Number(20), loss)))
        options |= {"epochs": 3, "best": score}
    else:
        options |= {name: builder.pick([2, 3]) for name in builder.some(["epochs", "steps"], builder.pick([1, 1, 2]))}
    return [s.Option(*option) for option in options.items()]


def training(builder):
    """Trains the smallest arrays that the last result is computed from."""
    if not (results := real_results(builder)):
        return
    arrays = {data.name for data in s.of_kind(builder.statements, s.Data) if data.shape is not None}
    small = [name for name in real_sources(builder, results[-1]) if name in arrays]
    if not (small := [name for name in small if volume(builder.tensors[name].axes) <= 12]):
        return
    optimiser, scope = builder.pick(["sgd", "sgd", "adam", "adamw"]), Scope(builder)
    # Without a penalty, a gradient may be 0 but for rounding, which Adam would blow up.
    has_penalty = optimiser != "sgd" or builder.chance(0.5)
    parameters = [learn(builder, name, has_penalty)[0] for name in builder.some(small, builder.pick([1, 1, 2]))]
    result = scope.access(builder.tensors[results[-1]], reuse=0)
    kept = builder.some(result.positions, builder.pick([0, 1, 1, 2]))
    dropped = s.call("dropout", result, s.Number(0.25)) if builder.chance(0.15) else result
    each = builder.named(scope, kept, summed(wave(dropped), kept))
    is_alike = not kept and builder.chance(0.6)
    if is_alike:
        examples = scope.access(builder.sparse([builder.small_domain(0.3)], True), reuse=0)
        each = builder.named(scope, examples.positions, s.product(examples, each))
    penalties = [s.product(s.Number(0.25), summed(s.Power(parameter, 2))) for parameter in parameters * has_penalty]
    loss = builder.named(scope, [], s.total(over_examples(builder, each), *penalties))
    options = optimiser_options(builder, optimiser, loss)
    if each.positions and (is_alike or builder.chance(0.7)):
        options.append(batch_option(each, builder.pick([2, 3, 1000])))
    verb = builder.pick(["minimize", "minimize", "maximize"])
    builder.statements += [s.Training(verb, loss, optimiser, tuple(options), is_alike), s.Query(loss)]


def own_weights(builder):
    """Each example moves only a weight of its own, so what any shuffle or any dropout must give is known."""
    size, scope = builder.pick([1, 2, 3]), Scope(builder)
    axes = [dense(size * builder.pick([2, 3]))]
    (e,) = scope.indices(axes)
    inputs = builder.array(axes, lambda: builder.real(positive=True)).at(e)
    weight, start = learn(builder, builder.array(axes).name)
    options = [s.Option("rate", 0.1)]
    if builder.chance(0.5):
        each = builder.named(scope, [e], wave(s.product(weight, inputs)))
        loss = over_examples(builder, each)
        options += [batch_option(each, size), s.Option("epochs", 2)]
    else:
        loss = builder.named(scope, [], s.product(s.call("dropout", weight, s.Number(0.25)), inputs))
        options.append(s.Option("steps", 1))
        moved = s.total(weight, s.Negative(start))
        if_kept = s.total(moved, s.product(s.Number(0.1 / 0.75), inputs))
        builder.statements.append(s.Query(builder.named(scope, [e], s.product(moved, if_kept), is_invariant=True)))
    builder.statements.append(s.Training("minimize", loss, "sgd", tuple(options), is_invariant=True))
