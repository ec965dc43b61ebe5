"""The elements that one equation gives its left side."""

import itertools
from collections import defaultdict

from .. import syntax as s
from . import functions as f
from .undecided import Undecided


def gather(expressions, left, operator, body):
    """For each element, the values that the body sends to it."""
    indices = s.free(s.Product((body, left)))
    if isinstance(body, s.Reduction) and body.operator == operator == "sum":
        # The same values, but the elements that are absent cost nothing.
        body = body.body
        indices = s.free(s.Product((body, left)))
    values = defaultdict(list)
    for scope, value in expressions.samples(operator, indices, body, {}):
        values[expressions.key(left, scope)].append(value)
    return values


def add_terms(expressions, left, body):
    table = defaultdict(float)
    for term in s.terms(body):
        for key, values in gather(expressions, left, "sum", term).items():
            table[key] += sum(values)
    return dict(table)


def normalise(expressions, function, table, dotted):
    groups = defaultdict(list)
    for key in sorted(table):
        groups[tuple(value for axis, value in enumerate(key) if axis not in dotted)].append(key)
    result = {}
    for group, keys in groups.items():
        values = [table[key] for key in keys]
        if function in ("argmax", "rank"):
            for a, b in itertools.pairwise(sorted(values)[-2 if function == "argmax" else 0 :]):
                expressions.require_apart(a, b)
        if function == "normalize":
            expressions.require_apart(max(map(abs, values)) / 100, 0)
        result.update(zip(keys, f.normalise(function, values, group), strict=True))
    return result


def concatenate(ranges, left, access):
    """The left side with its last index written as arithmetic on those that it counts through."""
    flat = 0
    for index in s.free(access):
        if index not in left.positions:
            flat = s.Arithmetic("+", s.Arithmetic("*", flat, ranges.known_size(index)), index)
    return s.Access(left.name, (*left.positions[:-1], flat))


def require_clear_extremum(body):
    """Under min and max every tensor must be present; what that asks of one inside an inner sum is not specified."""
    for reduction in s.find(body, s.Reduction):
        if s.find(reduction, s.Sum) or body not in (reduction, s.call(getattr(body, "function", ""), reduction)):
            raise Undecided("a sum inside min or max")


def elements(expressions, equation):
    left, body = equation.left, equation.body
    for inner in [equation, *s.find(body, s.Reduction)]:
        if inner.operator in ("min", "max"):
            require_clear_extremum(inner.body)
    match body:
        case s.RandomStart():
            return dict.fromkeys(add_terms(expressions, left, s.Number(1)), 0.25)
        case _ if equation.operator in ("min", "max", "avg"):
            values = gather(expressions, left, equation.operator, body)
            table = {key: f.REDUCTIONS[equation.operator](some) for key, some in values.items()}
        case s.Call("concat", (access,)):
            table = add_terms(expressions, concatenate(expressions.ranges, left, access), access)
        case s.Call(function, (inner,)) if function in s.NORMALISERS:
            table = normalise(expressions, function, add_terms(expressions, left, inner), equation.dotted)
        case _:
            table = add_terms(expressions, left, body)
    if not left.is_relation:
        return table
    for value in table.values():
        if value or s.find(body, s.Sum | s.Reduction) and equation.operator != "rule":
            expressions.require_apart(value, 0)
    return {key: 1.0 for key, value in table.items() if value > 0}
