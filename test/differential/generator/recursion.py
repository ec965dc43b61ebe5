"""Makers of recurrences and of fixpoints of real tensors."""

from .. import syntax as s
from . import equations, rules
from .builder import Scope, dense

T, U = map(s.Index, s.STEP_NAMES)


def shifted(index, by):
    return s.Arithmetic("+" if by > 0 else "-", index, abs(by)) if by else index


def read_state(builder, scope, at, step):
    """Reads a recurrence from outside."""
    index = next(iter(scope.domains))
    builder.named(scope, [index], at(index, step))


def recurrence(builder):
    domain, steps, scope = builder.small_domain(), builder.rng.randint(1, 6), Scope(builder)
    i, j = scope.indices([domain, domain])
    weights = equations.factor(builder, scope, [i, j])
    inputs, first = builder.array_on(dense(steps), domain), builder.array_on(domain)
    step_first = builder.chance(0.6)
    state = builder.declare([builder.open_domain(), domain][:: 1 if step_first else -1])

    def at(index, step):
        return state.at(*[step, index][:: 1 if step_first else -1])

    # The offsets written and read, and the step that another equation may define.
    written, read, start = builder.pick([(1, 0, 0), (1, 0, 0), (0, -1, 0), (0, 1, steps), (0, 1, steps - 1), (2, 0, 0)])
    previous, drive = s.product(weights, at(j, shifted(T, read))), inputs.at(T, i)
    operator = builder.pick(["sum"] * 4 + ["max", "min"])
    bodies = [s.product(previous, drive), s.total(previous, drive)]
    if operator == "sum":
        bodies += [s.call(builder.pick(["tanh", "sig", "relu"]), bodies[1])] * 2
        bodies.append(s.total(at(i, shifted(T, read)), drive))
    if operator != "sum" or builder.chance(0.7):
        builder.add(at(i, start), first.at(i), operator)
    builder.add(at(i, shifted(T, written)), builder.pick(bodies), operator)
    if builder.chance(0.6):
        read_state(builder, scope, at, s.LastStep() if builder.chance(0.5) else builder.pick(range(steps)))


def chain(builder):
    """A state of any shape, dense or sparse, that goes through a few equations of any kind at each step."""
    scope, indices = equations.start(builder)
    indices = [index for index in indices[:2] if scope.domains[index].values] or [scope.index(builder.small_domain())]
    steps, axes = builder.rng.randint(2, 4), scope.axes(indices)
    first = equations.factor(builder, scope, indices)
    drive = builder.array([dense(steps)]).at(T)
    stages = [builder.declare([builder.open_domain(), *axes]) for _ in range(builder.pick([1, 2, 2, 3]))]
    builder.add(stages[0].at(0, *indices), first)
    for source, target in zip(stages, [*stages[1:], stages[0]], strict=True):
        inner, axis = scope.copy(), builder.rng.randrange(len(indices))
        other = inner.index(axes[axis])
        moved = source.at(T, *indices[:axis], other, *indices[axis + 1 :])
        same = source.at(T, *indices)
        links = (builder.relation_on(axes[axis], axes[axis]), builder.sparse([axes[axis]] * 2, False))
        mixed = s.product(builder.pick(links).at(indices[axis], other), moved)
        if axes[axis].kind == "dense" and builder.chance(0.6):
            mixed = s.product(builder.array_on(axes[axis], axes[axis]).at(indices[axis], other), moved)
        mixed = s.product(*rules.filters(builder, inner, [indices[axis], other]), mixed)
        scale = s.total(s.Number(1), s.Reduction("sum", (other,), s.call("abs", moved)))
        normalisers = ["softmax", "lnorm", *["argmax"] * (axes[axis].type == "int")]
        choices = [
            (s.call("tanh", s.total(mixed, s.product(drive, same))), "sum"),
            (s.total(s.product(drive, mixed), same), "sum"),
            (s.Quotient(s.product(drive, same), scale), "sum"),
            (s.call(builder.pick(normalisers), s.product(drive, mixed)), "sum"),
            *[(s.product(drive, mixed), builder.pick(["min", "max"]))] * 2,
        ]
        body, operator = builder.pick(choices)
        dotted = (axis + 1,) * (isinstance(body, s.Call) and body.function in s.NORMALISERS)
        builder.add(target.at(shifted(T, int(target is stages[0])), *indices), body, operator, dotted)
    step = builder.pick([s.Index("o"), s.LastStep(), steps, steps - 1])
    builder.named(scope, indices, stages[0].at(step, *indices))


def layers(builder):
    """Several equations that step together, as in a graph network."""
    nodes, width, depth = builder.small_domain(), dense(builder.rng.randint(1, 4)), builder.rng.randint(1, 3)
    n, m, d, e = Scope(builder).indices([nodes, nodes, width, width])
    edge, features = builder.relation_on(nodes, nodes), builder.array_on(nodes, width)
    weights = builder.array([dense(depth), width, width])
    state, mixed, gathered = (builder.declare([builder.open_domain(), nodes, width]) for _ in range(3))
    builder.add(state.at(0, n, d), features.at(n, d))
    builder.add(mixed.at(T, n, e), s.call("tanh", s.product(weights.at(T, e, d), state.at(T, n, d))))
    builder.add(gathered.at(T, n, d), s.product(edge.at(n, m), mixed.at(T, m, d)), builder.pick(["sum", "max", "avg"]))
    name = builder.pick(["relu", "tanh", "softmax"])
    body = s.call(name, s.total(gathered.at(T, n, d), state.at(T, n, d)))
    builder.add(state.at(shifted(T, 1), n, d), body, dotted=(2,) * (name == "softmax"))
    builder.add(builder.declare([nodes, width]).at(n, d), state.at(depth, n, d))


def nested(builder):
    """A few layers at each step of a sequence."""
    domain, steps, depth, scope = (
        builder.small_domain(),
        builder.rng.randint(1, 3),
        builder.pick([1, 2]),
        Scope(builder),
    )
    i, j = scope.indices([domain, domain])
    weights, inputs = builder.array([dense(depth), domain, domain]), builder.array_on(dense(steps), domain)
    first = builder.array_on(domain)
    state = builder.declare([builder.open_domain(), domain])
    layer = builder.declare([builder.open_domain(), builder.open_domain(), domain])
    builder.add(state.at(0, i), first.at(i))
    builder.add(layer.at(T, 0, i), s.total(state.at(T, i), inputs.at(T, i)))
    builder.add(layer.at(T, shifted(U, 1), i), s.call("tanh", s.product(weights.at(U, i, j), layer.at(T, U, j))))
    builder.add(state.at(shifted(T, 1), i), layer.at(T, depth, i))
    read_state(builder, scope, lambda index, step: state.at(step, index), builder.pick([s.LastStep(), steps]))


def two_indices(builder):
    rows, columns = builder.rng.randint(1, 5), builder.rng.randint(1, 5)
    cost = builder.array_on(dense(rows), dense(columns)).at(T, U)
    table, k = builder.declare([builder.open_domain(), builder.open_domain()]), s.Index("k")
    operator = builder.pick(["sum", "min", "max"])
    builder.add(table.at(s.Declared(k, rows + 1), 0), s.IndexValue(k), operator)
    builder.add(table.at(0, s.Declared(k, columns + 1)), s.IndexValue(k), operator)
    corner, above, beside = table.at(T, U), table.at(T, shifted(U, 1)), table.at(shifted(T, 1), U)
    if operator == "sum":
        body = s.total(s.product(cost, corner), s.product(s.Number(0.5), above), s.Negative(beside))
    else:
        body = s.call(operator, s.total(corner, cost), s.total(s.Number(0.5), s.call(operator, above, beside)))
    builder.add(table.at(shifted(T, 1), shifted(U, 1)), body, operator)


def edits(builder):
    """A table with an equation for each move. `k` stays on its step, so it takes every value that the table holds."""
    rows, columns = builder.rng.randint(1, 4), builder.rng.randint(1, 4)
    cost = builder.array_on(dense(rows), dense(columns)).at(T, U)
    table, k = builder.declare([builder.open_domain(), builder.open_domain()]), s.Index("k")
    operator = builder.pick(["sum", "min", "max"])
    extend = s.product if operator == "sum" else s.total
    written, read, start = builder.pick([(1, 0, (0, 0)), (0, 1, (rows, columns))])
    to, origin = ([shifted(step, by) for step in (T, U)] for by in (written, read))
    builder.add(table.at(*start), s.Number(1), operator)
    builder.add(table.at(*to), extend(cost, table.at(*origin)), operator)
    builder.add(table.at(to[0], k), extend(s.Number(0.5), table.at(origin[0], k)), operator)
    builder.add(table.at(k, to[1]), extend(s.Number(0.25), table.at(k, origin[1])), operator)


def until(builder):
    domain, scope = builder.small_domain(), Scope(builder)
    i = scope.index(domain)
    first, target = builder.array_on(domain), builder.array([domain])
    state = builder.declare([builder.open_domain(), domain])
    moved = builder.declare([builder.open_domain()])
    builder.add(state.at(0, i), first.at(i))
    builder.add(state.at(shifted(T, 1), i), s.total(s.product(s.Number(0.5), state.at(T, i)), target.at(i)))
    change = s.Power(s.total(state.at(shifted(T, 1), i), s.Negative(state.at(T, i))), 2)
    builder.add(moved.at(s.Declared(T, builder.pick([3, 10]))), change)
    builder.statements.append(s.Until(s.Comparison("<", moved.at(T), s.Number(builder.pick([0.3, 0.02])))))
    read_state(builder, scope, lambda index, step: state.at(step, index), s.LastStep())


def extremal(builder):
    """Shortest paths, widest paths, likeliest paths or least labels, from one source or for each."""
    domain = builder.domain(0.2)
    scope = Scope(builder)
    source, x, y = scope.indices([domain] * 3)
    edge = builder.relation_on(domain, domain).at(x, y)
    weight = builder.sparse([domain, domain], False, lambda: builder.real(positive=True) / 2).at(x, y)
    extra = [source] * (domain.size < 30 and builder.chance(0.4))
    first = builder.sparse([domain] * (1 + len(extra)), False, lambda: builder.real(positive=True))
    best = builder.declare(first.axes)
    before = best.at(*extra, x)
    operator, body = builder.pick(
        [
            ("min", s.total(before, weight)),
            ("min", s.total(s.product(edge, before), s.Number(1))),
            ("min", s.product(edge, before)),
            ("max", s.product(edge, before)),
            ("max", s.call("min", before, weight)),
            ("max", s.product(before, weight)),
            ("max", s.total(before, s.Negative(weight))),
        ]
    )
    builder.add(best.at(*extra, y), first.at(*extra, y), builder.pick([operator, "sum"]))
    conditions = rules.filters(builder, scope, [*extra, x, y]) if builder.chance(0.5) else []
    builder.add(best.at(*extra, y), s.product(*conditions, body), operator)


def numeric(builder):
    """A contraction, so that a fixpoint exists."""
    domain = builder.small_domain() if builder.chance(0.5) else builder.domain(0)
    scope = Scope(builder)
    x, y = scope.indices([domain, domain])
    link, base = equations.factor(builder, scope, [x, y]), equations.factor(builder, scope, [y])
    value = builder.declare([domain])
    spread = s.Quotient(s.product(link, value.at(x)), s.Number(4 * min(domain.size, 8)))
    source = builder.pick([base, base, s.Number(0.25)])
    match builder.pick(["linear", "function", "pair"]):
        case "linear":
            builder.add(value.at(y), s.total(source, spread))
        case "function":
            builder.add(value.at(y), s.call(builder.pick(["tanh", "sig"]), s.total(source, spread)))
        case "pair":
            message = builder.declare([domain])
            builder.add(message.at(y), spread)
            builder.add(value.at(y), s.total(source, s.call("sin", message.at(y))))


def stepped_closure(builder):
    """Logical recursion, written with real tensors and `step`."""
    domain = builder.domain(0.3)
    x, y, z = Scope(builder).indices([domain] * 3)
    edge = builder.relation_on(domain, domain)
    closure = builder.declare([domain, domain])
    second = builder.pick([edge, closure]).at(y, z)
    builder.add(closure.at(x, z), s.call("step", s.total(edge.at(x, z), s.product(closure.at(x, y), second))))
