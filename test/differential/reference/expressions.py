"""The value of an expression at given values of its indices: a float, or None where it is absent."""

import itertools
import math
import re

from .. import syntax as s
from . import functions as f
from .draws import draw
from .undecided import Undecided

WORK_LIMIT = 200_000
LARGEST_REAL = 1e4
MARGIN = 2e-4


def compute_position(at, scope):
    match at:
        case s.Index(name):
            return scope[name]
        case s.Arithmetic(operator, left, right):
            result = f.ARITHMETIC[operator](compute_position(left, scope), compute_position(right, scope))
            if not -(2**63) <= result < 2**63:
                raise Undecided("overflow")
            return result
        case s.Cat(pieces):
            return "".join(str(compute_position(piece, scope)) for piece in pieces)
    return at


def moderate(value):
    if not abs(value) < LARGEST_REAL:
        raise Undecided("a value that is large or not a number")
    return value


def leaves(expr):
    """What must be present under min and max: each tensor, negation, comparison of indices and inner reduction."""
    if isinstance(expr, (s.Access, s.Reduction, *s.CONDITIONS)):
        return [expr]
    return [leaf for part in expr.parts for leaf in leaves(part)]


def guard_of(operator, indices, body):
    """An expression that is present at the index values over which the operator ranges."""
    if operator in ("min", "max"):
        return s.Product(tuple(leaves(body)))
    if operator != "avg":
        return body
    numerator = body.numerator if isinstance(body, s.Quotient) else body
    conditions = s.Product(tuple(filter(s.is_condition, s.factors(numerator))))
    covered = {index for factor in conditions.factors if isinstance(factor, s.Access) for index in s.free(factor)}
    if all(map(s.is_condition, s.factors(body))):
        raise Undecided("an average of nothing but relations")
    return conditions if covered >= set(indices) else body


class Expressions:
    """`tables` maps a tensor's name to its present elements; a scope maps the names of indices to values."""

    def __init__(self, ranges):
        self.ranges = ranges
        self.tables = {}
        self.groupings = {}
        self.ranges_used = {}
        self.last_steps = {}
        self.work = 0
        # Set for each equation: whether its arithmetic is exact, whether its values hang on draws that the reference
        # cannot know, and the tensors whose absence fails a comparison.
        self.is_exact = True
        self.is_drawn = False
        self.required = set()

    def store(self, name, table):
        self.tables[name] = table
        self.groupings[name] = {}

    def spend(self, work):
        self.work += work
        if self.work > WORK_LIMIT:
            raise Undecided("too much work")

    def range_of(self, index):
        if index not in self.ranges_used:
            self.ranges_used[index] = self.ranges.values(index, self.tables)
        return self.ranges_used[index]

    def require_apart(self, a, b):
        if self.is_drawn or not (self.is_exact and a == b or abs(a - b) > MARGIN * (1 + abs(a))):
            raise Undecided("rounding or a draw could decide a comparison")

    def key(self, access, scope):
        if (names := access.index_names) is not None:
            return tuple([scope[name] for name in names])
        return tuple([self.position(access.name, axis, at, scope) for axis, at in enumerate(access.positions)])

    def position(self, name, axis, at, scope):
        if type(at) is s.Index:
            return scope[at.name]
        match at:
            case int() | s.Access():
                value = at if isinstance(at, int) else int(self.value(at, scope) or 0)
                size = self.ranges.size((name, axis))
                if size and not 0 <= value < size:
                    raise Undecided("outside an array")
                return value
            case s.Slice(index, bounds):
                return range(self.ranges.known_size((name, axis)))[slice(*bounds)][scope[index.name]]
            case s.LastStep():
                return self.last_steps[name, axis]
        return compute_position(at, scope)

    def value(self, expr, scope):
        if type(expr) is s.Access:
            return self.tables[expr.name].get(self.key(expr, scope))
        if isinstance(expr, s.CONDITIONS):
            return 1.0 if self.holds(expr, scope) else None
        match expr:
            case s.Product(factors):
                result = 1.0
                for factor in factors:
                    if (value := self.value(factor, scope)) is None:
                        return None
                    result *= value
                return result
            case s.Number(value):
                return value
            case s.Sum(terms):
                present = [value for term in terms if (value := self.value(term, scope)) is not None]
                return sum(present) if present else None
            case s.Reduction(operator, indices, body):
                values = [value for _, value in self.samples(operator, indices, body, scope)]
                if operator in ("prod", "logsumexp") and len(values) < math.prod(map(self.ranges.known_size, indices)):
                    raise Undecided("absent elements under prod or logsumexp")
                return f.REDUCTIONS[operator](values) if values else None
            case s.Call(function, arguments):
                return self.call(function, [self.value(argument, scope) for argument in arguments])
            case s.Negative(operand):
                return None if (value := self.value(operand, scope)) is None else -value
            case s.Power(base, exponent):
                value = self.value(base, scope)
                return None if value is None and exponent > 0 else self.call("pow", [value, exponent])
            case s.Quotient(numerator, divisor):
                value = self.value(numerator, scope)
                return None if value is None else value / (self.value(divisor, scope) or math.nan)
            case s.IndexValue(at):
                return float(compute_position(at, scope))
            case s.Draw(function, tensor, positions):
                return draw(function, tensor, [scope[index.name] for index in positions])
            case s.Size(index):
                return self.ranges.known_size(index)
            case s.Comparison(operator, left, right):
                if self.lacks_required(expr, scope):
                    return 0.0
                a, b = self.value(left, scope) or 0, self.value(right, scope) or 0
                self.require_apart(a, b)
                return float(f.COMPARISONS[operator](a, b))
        raise TypeError(expr)

    def lacks_required(self, condition, scope):
        accesses = s.find(condition, s.Access) if self.required else []
        return any(access.name in self.required and self.value(access, scope) is None for access in accesses)

    def holds(self, condition, scope):
        match condition:
            case s.Not(access):
                unnamed = [index for index in s.free(access) if index.name not in scope]
                return not any(self.samples("sum", unnamed, access, scope))
            case s.Present(access):
                return self.value(access, scope) is not None
            case s.IndexComparison(operator, left, right):
                return f.COMPARISONS[operator](compute_position(left, scope), compute_position(right, scope))
            case s.Match(index, pattern):
                return re.search(pattern, scope[index.name])
            case s.Assignment(index, value):
                return not self.lacks_required(condition, scope) and scope[index.name] == self.assigned(value, scope)
        raise TypeError(condition)

    def assigned(self, source, scope):
        if not isinstance(source, s.Access):
            return compute_position(source, scope)
        value = self.value(source, scope) or 0
        if value != int(value) or not self.is_exact:
            raise Undecided("an index that is not whole")
        return int(value)

    def call(self, function, values):
        if values[0] is None and (function in f.KEEPING_ABSENCE or function in ("max", "min") and values[1] is None):
            return None
        values = [moderate(value or 0) for value in values]
        if function in f.NEAREST_JUMP:
            self.require_apart(values[0], f.NEAREST_JUMP[function](values[0]))
        if function == "sig" and values[1:] == [0]:
            self.require_apart(values[0], 0)
        try:
            return float(f.FUNCTIONS[function](*values))
        except (ValueError, OverflowError):
            return math.nan

    def samples(self, operator, indices, body, scope):
        """Each scope over which the operator ranges, with the body's value there."""
        guard = guard_of(operator, indices, body)
        for inner in self.scopes(list(indices), guard, scope):
            if guard is body:
                if (value := self.value(body, inner)) is not None:
                    yield inner, moderate(value)
            elif self.value(guard, inner) is not None:
                yield inner, moderate(self.value(body, inner) or 0.0)

    def scopes(self, indices, guard, scope):
        """Gives values to the indices in every way in which the guard may be present."""
        if not indices:
            return [scope]
        supports = ((index, self.support(guard, index, scope)) for index in indices)
        index, values = next((pair for pair in supports if pair[1] is not None), (indices[0], None))
        if values is None or index in self.ranges.confined:
            values = self.range_of(index) if values is None else self.range_of(index) & values
        self.spend(len(values) + 3)
        rest = [other for other in indices if other != index]
        inners = [scope | {index.name: value} for value in sorted(values)]
        return itertools.chain.from_iterable(self.scopes(rest, guard, inner) for inner in inners) if rest else inners

    def support(self, expr, index, scope):
        """A set that holds each value of the index at which the expression is present, or None for `anywhere`."""
        match expr:
            case s.Access():
                return self.column(expr, index, scope) if index in expr.positions else None
            case s.Product(factors):
                supports = (self.support(factor, index, scope) for factor in factors)
                return min((values for values in supports if values is not None), key=len, default=None)
            case s.Sum(terms) | s.Call("max" | "min", terms):
                supports = [self.support(term, index, scope) for term in terms]
                return None if None in supports else set().union(*supports)
            case s.Reduction(operator, _, body):
                return self.support(guard_of(operator, s.free(body), body), index, scope)
            case s.Negative(inner) | s.Quotient(inner) | s.Present(inner):
                return self.support(inner, index, scope)
            case s.Power(inner, exponent) if exponent > 0:
                return self.support(inner, index, scope)
            case s.Call(function, (inner, *_)) if function in f.KEEPING_ABSENCE:
                return self.support(inner, index, scope)
            case s.Assignment(target, source) if target == index and all(i.name in scope for i in s.free(source)):
                return {self.assigned(source, scope)}
            case s.IndexComparison("==", left, int() | str() as value) if left == index and not self.ranges.size(index):
                return {value}
        return None

    def column(self, access, index, scope):
        """The values on the index's axis of the elements that agree with the scope."""
        known = tuple(n for n, at in enumerate(access.positions) if type(at) is s.Index and at.name in scope)
        axis = access.positions.index(index)
        groupings = self.groupings[access.name]
        if (known, axis) not in groupings:
            groups = groupings[known, axis] = {}
            for key in self.tables[access.name]:
                groups.setdefault(tuple(key[n] for n in known), set()).add(key[axis])
        return groupings[known, axis].get(tuple(scope[access.positions[n].name] for n in known), set())
