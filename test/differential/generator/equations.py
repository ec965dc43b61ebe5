"""Makers of real tensors from products, functions and projections, over dense and sparse data alike."""

from .. import syntax as s
from . import rules
from .builder import Scope, volume

SMOOTH = ["relu", "relu", "gelu", "silu", "tanh", "tanh", "abs", "sin", "sig", "sig", "softplus", "cos"]
JUMPING = ["step", "sign", "floor", "ceil", "round"]


def start(builder, dense_share=0.65):
    """A scope with the indices of a left side, which often are those of a recent tensor."""
    recent = builder.recent(lambda tensor: tensor.axes)
    domains = builder.some(recent.axes, builder.pick([1, 2, 3])) if recent and builder.chance(0.6) else []
    domains = domains or [builder.domain(dense_share) for _ in range(builder.pick([0, 1, 1, 2, 2, 2, 3]))]
    scope = Scope(builder)
    return scope, scope.indices(builder.fitting(domains))


def extra_index(builder, scope, around, dense_share=0.65):
    """A new index to reduce, if the loops `around` it leave room for one."""
    domain = builder.domain(dense_share)
    recent = builder.recent(lambda tensor: tensor.axes)
    domain = builder.pick(recent.axes) if recent and builder.chance(0.4) else domain
    has_room = volume([*scope.axes(around), domain]) <= builder.budget and len(scope.domains) < 12
    return [scope.index(domain)] * has_room


def factor(builder, scope, indices, reals_only=False):
    """An access that uses each of the indices, unless no data could."""
    wanted = scope.axes(indices)

    def fits(tensor):
        spare = list(tensor.axes)
        for domain in wanted:
            if domain not in spare:
                return False
            spare.remove(domain)
        return len(spare) < 2 and all(domain.values for domain in spare) and not (reals_only and tensor.is_relation)

    tensor = builder.recent(fits)
    if not tensor or (builder.chance(0.3) and all(domain.values for domain in wanted)):
        indices = [index for index in indices if scope.domains[index].values]
        axes = scope.axes(builder.some(indices, len(indices)))
        if (
            all(domain.kind == "dense" for domain in axes)
            and volume(axes) < builder.largest_array
            and builder.chance(0.75)
            or not axes
        ):
            tensor = builder.array(axes)
        else:
            tensor = builder.sparse(axes, not reals_only and builder.chance(0.5))
    unused, positions = builder.some(indices, len(indices)), []
    for domain in tensor.axes:
        if matching := [index for index in unused if scope.domains[index] == domain]:
            unused.remove(matching[0])
        repeats = [index for index in indices if scope.domains[index] == domain]
        positions.append(matching[0] if matching else builder.pick(repeats or domain.values))
    return tensor.at(*positions)


def join(builder, scope, kept, shared=(), loose=(), reals_only=False):
    """A product in which each of `shared` is in two factors or more."""
    groups = [[] for _ in range(builder.pick([2, 2, 2, 3, 4] if shared else [1, 1, 2]))]
    for index in [*kept, *shared, *loose]:
        for group in builder.some(groups, 1 + (index in shared) + (index not in loose and builder.chance(0.15))):
            group.append(index)
    return s.product(*(factor(builder, scope, group, reals_only) for group in groups))


def masked(builder, scope, expr):
    return s.product(*rules.filters(builder, scope, s.free(expr)), expr)


def function(builder, argument):
    positive = s.total(s.call("abs", argument), s.Number(0.5))
    match builder.pick(["smooth"] * 9 + ["jumping", "exp", "log", "sqrt", "power", "temperature", "dropout", "extern"]):
        case "smooth":
            return s.call(builder.pick(SMOOTH), argument)
        case "jumping":
            return s.call(builder.pick(JUMPING), argument)
        case "exp":
            return s.call("exp", s.Negative(s.call("abs", argument)))
        case "power":
            return s.Power(positive, builder.pick([0.5, 1.5, -1, -2]))
        case "temperature" if builder.chance(0.2):
            return s.call("sig", s.total(s.call("abs", argument), s.Number(-0.5)), s.Number(0))
        case "temperature":
            return s.call("sig", argument, s.Number(builder.real(positive=True)))
        # In training its draws hang on how the program is written, and the rewritten program would have others.
        case "dropout" if builder.kind != "training":
            return s.call("dropout", argument, s.Number(0.5))
        # No gradient passes through a C function.
        case "extern" | "dropout" if builder.is_smooth:
            return s.call("tanh", argument)
        case "extern":
            return builder.pick([s.call("atan", argument), s.call("hypot", argument, s.Number(builder.real()))])
        case name:
            return s.call(name, positive)


def expression(builder, scope, indices, depth, around=()):
    """Any expression in the indices. Those that it adds are reduced inside it."""
    around = list(dict.fromkeys([*around, *indices]))

    def part(some=None):
        chosen = indices if some is None else builder.some(indices, builder.rng.randint(0, len(indices)))
        return expression(builder, scope, chosen, depth - 1, around)

    kinds = ["sum", "sum", "product", "function", "function", "power", "quotient", "extremum", "compare", "reduce"]
    match builder.pick(kinds + ["mask", "leaf"] if depth else ["leaf", "leaf", "contract"]):
        case "leaf":
            integers = [index for index in indices if scope.domains[index].is_small_integer]
            scale = builder.pick([s.Number(builder.real()), *map(s.IndexValue, integers)])
            return s.product(*[scale] * builder.chance(0.2), factor(builder, scope, indices))
        case "contract":
            return join(builder, scope, indices, extra_index(builder, scope, around))
        case "sum":
            other = part(some=True) if builder.chance(0.4) else part()
            return s.total(part(), s.Negative(other) if builder.chance(0.4) else other)
        case "product":
            return s.product(part(), part(some=True))
        case "function":
            return function(builder, part())
        case "power":
            return s.Power(part(), builder.pick([2, 2, 3]))
        case "quotient":
            return s.Quotient(part(), s.total(s.call("abs", part(some=True)), s.Number(builder.pick([1, 0.5]))))
        case "extremum":
            return s.call(builder.pick(["max", "min"]), part(), part())
        case "compare":
            return s.Comparison(builder.pick(rules.COMPARISONS), part(), factor(builder, scope, [], reals_only=True))
        case "mask":
            return s.product(*rules.filters(builder, scope, indices), part())
    return reduction(builder, scope, indices, depth, around)


def reduction(builder, scope, indices, depth, around):
    reduced = extra_index(builder, scope, around)
    operator = builder.pick(["sum", "sum", "sum", "max", "min", "avg", "prod", "logsumexp"])
    if operator == "sum":
        body = expression(builder, scope, [*indices, *reduced], depth - 1, around)
    else:
        body = projected(builder, scope, operator, [*indices, *reduced])
    return s.Reduction(operator, tuple(reduced), body) if reduced and reduced[0] in s.free(body) else body


def projected(builder, scope, operator, indices):
    """A body for an operator other than a sum, in which it is plain which index values qualify."""
    if operator not in ("min", "max"):
        body = join(builder, scope, indices, reals_only=True)
        if operator == "avg" and all(domain.values for domain in scope.axes(indices)) and builder.chance(0.5):
            return s.product(builder.relation_on(*scope.axes(indices)).at(*indices), body)
        return function(builder, body) if builder.chance(0.3) else body
    body = join(builder, scope, indices)
    match builder.pick(["product", "sum", "function", "mask"]):
        case "sum":
            return s.total(body, join(builder, scope, builder.some(indices, 2)))
        case "function":
            return function(builder, body)
        case "mask":
            return masked(builder, scope, body)
    return body


def define(builder, scope, indices, bodies, operator="sum"):
    """Adds equations for a new tensor, whose left side keeps those of the indices that the first body uses."""
    indices = [index for index in indices if index in s.free(bodies[0])]
    accesses = [access for body in bodies for access in s.find(body, s.Access)]
    is_array = all(builder.tensors[access.name].is_array for access in accesses)
    is_array = is_array and not any(s.find(body, s.Not | s.IndexComparison) for body in bodies)
    tensor = builder.declare(scope.axes(indices), is_array=is_array)
    for body in bodies:
        builder.add(tensor.at(*indices), body, operator)


def einsum(builder):
    outer, indices = start(builder, 0.8)
    bodies = []
    for _ in range(builder.pick([1, 1, 1, 2])):
        scope, shared = outer.copy(), []
        for _ in range(builder.pick([1, 1, 1, 2, 3])):
            shared += extra_index(builder, scope, indices + shared, 0.8)
        loose = extra_index(builder, scope, indices + shared) if builder.chance(0.15) else []
        body = join(builder, scope, indices, shared, loose)
        body = masked(builder, scope, body) if builder.chance(0.4) else body
        sized = [index for index in indices if scope.domains[index].kind == "dense"]
        if sized and builder.chance(0.1):
            body = s.Quotient(body, s.Size(builder.pick(sized)))
        if not loose and builder.chance(0.4):
            bias = [factor(builder, scope, indices[-1:]) for _ in range(builder.chance(0.5))]
            body = function(builder, s.total(body, *bias))
        elif builder.chance(0.1):
            body = s.call(builder.pick(["step", "sig"]), body)
        bodies.append(body)
    define(builder, outer, indices, [s.total(*bodies)] if builder.chance(0.5) else bodies)


def general(builder):
    scope, indices = start(builder)
    depth = builder.pick([1, 2, 2, 3]) if volume(scope.axes(indices)) < 500 else 1
    define(builder, scope, indices, [expression(builder, scope, indices, depth)])


def projection(builder):
    scope, indices = start(builder, 0.5)
    operator = builder.pick(["min", "max", "avg"])
    bodies = []
    for _ in range(1 + (operator != "avg" and builder.chance(0.25))):
        reduced = extra_index(builder, scope, indices, 0.5)
        if builder.chance(0.15):
            shared = extra_index(builder, scope, indices + reduced)
            body = join(builder, scope, indices + reduced, shared, reals_only=True)
            bodies.append(s.call(builder.pick(["relu", "tanh"]), body))
        else:
            bodies.append(projected(builder, scope, operator, indices + reduced))
    define(builder, scope, indices, bodies, operator)


def normaliser(builder):
    scope, indices = start(builder)
    indices = indices or [scope.index(builder.domain())]
    body = join(builder, scope, indices, extra_index(builder, scope, indices) if builder.chance(0.5) else [])
    if builder.chance(0.25):
        body = s.total(body, factor(builder, scope, indices[-1:]))
    else:
        body = s.product(*rules.filters(builder, scope, indices), body)
    name = builder.pick(["softmax", *(name for name in s.NORMALISERS if name != "sample")])
    dotted = builder.some(range(len(indices)), 1 if name in ("argmax", "rank") else builder.pick([1, 1, 2]))
    if name in ("argmax", "rank") and scope.domains[indices[dotted[0]]].type == "symbol":
        name = "softmax"
    tensor = builder.declare(scope.axes(indices), name == "argmax" and builder.chance(0.4))
    builder.add(tensor.at(*indices), s.call(name, body), dotted=tuple(dotted))


def squared_error(builder):
    """A loose index, which is summed just outside its power or comparison."""
    scope, indices = start(builder)
    loose = extra_index(builder, scope, indices)
    a, b = (factor(builder, scope, some + loose) for some in (indices[:1], indices[1:]))
    square = s.Power(s.total(a, s.Negative(b)), 2)
    kernel = s.call("exp", s.Quotient(s.Negative(square), s.Number(2)))
    define(builder, scope, indices, [builder.pick([square, kernel, s.Comparison("<", a, b)])])


def shielded(builder):
    """A relation that keeps a product away from the elements at which it would not be a number."""
    scope = Scope(builder)
    indices = scope.indices(builder.fitting(builder.domain(1) for _ in range(builder.pick([1, 2]))))
    access = builder.array_on(*scope.axes(indices)).at(*indices)
    shield = builder.declare(scope.axes(indices), True).at(*indices)
    builder.add(shield, s.Comparison(">", access, s.Number(0.0625)), "rule")
    risky = builder.pick([s.call("log", access), s.call("sqrt", access), s.Quotient(s.Number(1), access)])
    define(builder, scope, indices[: builder.pick([0, 1, 2])], [s.product(shield, risky)])
