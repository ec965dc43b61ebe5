"""Makers of random tensors. The reference knows `uniform` and `normal`; of the others, only what any draw obeys."""

import math

from .. import syntax as s
from . import equations
from .builder import Scope, dense
from .recursion import T, shifted


def noise(builder):
    """Two tensors with the same right side must still draw apart."""
    scope = Scope(builder)
    indices = scope.indices(builder.fitting(builder.domain(0.7) for _ in range(builder.pick([0, 1, 2, 2]))))
    is_array = all(domain.kind == "dense" for domain in scope.axes(indices)) and builder.chance(0.7)
    factors = [] if is_array else [equations.factor(builder, scope, indices)]
    left = [s.Declared(index, scope.domains[index].size) for index in indices] if is_array else indices
    function = builder.pick(["uniform", "normal"])
    for _ in range(builder.pick([1, 2])):
        tensor = builder.declare(scope.axes(indices), is_array=is_array)
        builder.add(tensor.at(*left), s.product(*factors, s.Draw(function, tensor.name, tuple(indices))))


def is_near(estimate, mean, count, width=1):
    """For a mean of `count` draws from an interval. By Hoeffding's bound it fails less than once in 10^12."""
    return s.Comparison(
        "<", s.call("abs", s.total(estimate, s.Negative(mean))), s.Number(width * math.sqrt(15 / count))
    )


def has_one_choice(builder, scope, drawn, kept):
    """The values and their squares both add up to 1."""
    for power in (drawn, s.Power(drawn, 2)):
        builder.named(scope, kept, power, is_invariant=True)


def sample(builder):
    """Nothing with no weight is chosen."""
    scope, indices = equations.start(builder)
    indices = indices or [scope.index(builder.domain())]
    dotted = builder.some(range(len(indices)), builder.pick([1, 1, 2]))
    source = equations.masked(builder, scope, equations.join(builder, scope, indices))
    weights = builder.named(scope, indices, s.call("abs", source))
    drawn = builder.declare(scope.axes(indices)).at(*indices)
    builder.add(drawn, s.call("sample", weights), dotted=tuple(dotted))
    has_one_choice(builder, scope, drawn, [index for axis, index in enumerate(indices) if axis not in dotted])
    builder.named(scope, [], s.product(drawn, s.call("step", weights)), is_invariant=True)


def certain(builder):
    """A relation that is drawn from one weight, or from none."""
    scope = Scope(builder)
    i, j = scope.indices([builder.small_domain(0.5), builder.small_domain(0.5)])
    chosen = {row: builder.pick([None, *scope.domains[j].values]) for row in scope.domains[i].values}
    weights = {(row, at): 0.5 * (at == chosen[row]) for row in chosen for at in scope.domains[j].values}
    source = builder.data(builder.declare(scope.axes([i, j])), weights, "tsv")
    drawn = builder.declare(source.axes, True)
    builder.add(drawn.at(i, j), s.call("sample", source.at(i, j)), dotted=(1,), is_invariant=True)


def frequencies(builder):
    """Many draws follow their weights, one of which outweighs the rest."""
    scope, count = Scope(builder), 400
    n, j, k = scope.indices([dense(count), dense(3), dense(3)])
    values = builder.some([0, 1, builder.pick([2, 4])], 3)
    weights = builder.array([dense(3)], values.pop)
    drawn = builder.declare(scope.axes([n, j]), is_array=True)
    builder.add(drawn.at(s.Declared(n, count), j), s.call("sample", weights.at(j)), dotted=(1,))
    share = builder.named(scope, [j], drawn.at(n, j), "avg")
    wanted = s.Quotient(weights.at(j), s.Reduction("sum", (k,), weights.at(k)))
    builder.named(scope, [j], is_near(share, wanted, count), is_invariant=True)


def walk(builder):
    """A recurrence that draws each state from the last, as in generating text."""
    domain, scope = builder.small_domain(), Scope(builder)
    i, j, step = scope.indices([domain, domain, builder.open_domain()])
    moves = builder.array([domain, domain], lambda: builder.real(positive=True))
    state = builder.declare(scope.axes([step, i]))
    # Calls are told apart by their order, which the rewritten program changes, so a tensor has only one.
    builder.add(state.at(0, s.Declared(i, domain.size)), s.IndexComparison("==", i, 0))
    before = state.at(s.Declared(T, builder.rng.randint(1, 5)), i)
    builder.add(state.at(shifted(T, 1), j), s.call("sample", s.product(before, moves.at(i, j))), dotted=(1,))
    has_one_choice(builder, scope, state.at(step, i), [step])


def subsample(builder):
    """Of terms from 0 to 1."""
    scope, count = Scope(builder), builder.pick([1, 3, 1000, 1000])
    *kept, j = scope.indices(builder.fitting(builder.domain(1) for _ in range(builder.pick([1, 2, 2]))))
    terms = s.call("sig", s.product(s.Number(3), builder.array_on(*scope.axes([*kept, j])).at(*kept, j)))
    estimate = builder.named(scope, kept, s.Reduction("sum", (j,), terms, draws=count))
    exact = builder.named(scope, kept, s.Reduction("sum", (j,), terms))
    builder.named(scope, kept, is_near(estimate, exact, count, scope.domains[j].size), is_invariant=True)
