"""Where a sum goes: makes each implicit sum of an equation a Reduction."""

from dataclasses import replace

from .. import syntax as s
from .undecided import Undecided


def users(expr, index):
    return [part for part in expr.parts if index in s.free(part)]


def summed(expr, index):
    if is_implicit(expr):
        return replace(expr, indices=(*expr.indices, index))
    return s.Reduction("sum", (index,), expr, is_written=False)


def is_implicit(expr):
    return isinstance(expr, s.Reduction) and not expr.is_written


def as_written(expr):
    return expr.body if is_implicit(expr) else expr


def is_shared(expr, index):
    expr = as_written(expr)
    if isinstance(expr, s.Negative):
        return is_shared(expr.operand, index)
    return isinstance(expr, s.Product | s.Quotient) and len(users(expr, index)) > 1


def is_shared_in_each_term(expr, index):
    using = users(expr, index)
    return isinstance(expr, s.Sum) and len(using) > 1 and all(is_shared(term, index) for term in using)


def require_unambiguous(expr, index, is_base=False):
    """Nothing that a sum cannot be moved across lies between `expr` and a use."""
    expr = as_written(expr)
    using = users(expr, index)
    if not using or isinstance(expr, (s.Access, s.IndexValue, *s.CONDITIONS)):
        return
    if (
        isinstance(expr, s.Call | s.Reduction | s.Power | s.Comparison)
        or (isinstance(expr, s.Quotient) and index in s.free(expr.divisor))
        or (isinstance(expr, s.Sum) and len(using) < len(expr.terms) and not is_base)
    ):
        raise Undecided("an ambiguous sum")
    for part in using:
        require_unambiguous(part, index)


def sum_within(expr, index):
    """The expression with the index summed, or None if its sum lies further out."""
    if is_shared(expr, index):
        return summed(expr, index)
    using = users(expr, index)
    if is_shared_in_each_term(expr, index):
        return s.map_parts(expr, lambda term: summed(term, index) if term in using else term)
    if isinstance(expr, s.Power) and is_shared_in_each_term(expr.base, index):
        raise Undecided("an ambiguous sum under a power")
    if len(using) == 1 and (inner := sum_within(using[0], index)):
        return s.map_parts(expr, lambda part: inner if part is using[0] else part)
    if isinstance(expr, s.Power | s.Comparison):
        for part in using:
            require_unambiguous(part, index, is_base=isinstance(expr, s.Power))
        return summed(expr, index)
    return None


def sum_term(term, kept):
    for index in s.free(term):
        if index not in kept:
            inner = sum_within(term, index)
            if not inner:
                require_unambiguous(term, index)
            term = inner or summed(term, index)
    return term


def sum_under_operator(body, index):
    """Beside min=, max= and avg=, only an index that is shared inside a function or brackets is summed."""
    path = [body]
    while len(using := users(path[-1], index)) == 1:
        path.append(using[0])
    around = [type(expr) for expr in path[:-1] if not is_implicit(expr)]
    if is_shared(path[-1], index) and (s.Call in around or s.Sum in around[1:]):
        return sum_within(body, index)
    is_plain = around in ([], [s.Sum], [s.Sum, s.Negative], [s.Negative])
    if (
        (is_shared(path[-1], index) and not is_plain)
        or (is_shared_in_each_term(path[-1], index) and around)
        or any(index in s.free(inner) for inner in s.find(body, s.Power | s.Comparison))
    ):
        raise Undecided("summed or reduced by the operator?")
    return body


def place_sums(equation):
    body, kept = equation.body, s.free(equation.left)
    if equation.operator in ("min", "max", "avg"):
        for index in s.free(body):
            if index not in kept:
                body = sum_under_operator(body, index)
        if equation.operator == "avg" and body != equation.body and set(s.free(body)) <= set(kept):
            raise Undecided("an average that sums inside a function, and averages nothing")
        return replace(equation, body=body)
    match body:
        case s.Call("concat") | s.HornCall():
            return equation
        case s.Call("step" | "sig" as function, (s.Product() as inner,)):
            return replace(equation, body=s.call(function, sum_term(inner, kept)))
    return replace(equation, body=s.total(*(sum_term(term, kept) for term in s.terms(body))))
