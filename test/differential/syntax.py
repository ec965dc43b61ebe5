"""Programs as they are written. An index position holds an int, a str (a symbol) or a node."""

from dataclasses import dataclass
from functools import cache, cached_property

# The reference does not search for the index that a recurrence steps in: it goes by these names.
STEP_NAMES = ("t", "u")
NORMALISERS = ("softmax", "logsoftmax", "lnorm", "normalize", "argmax", "rank", "sample")
EXTERNS = {"atan": "x", "hypot": "x, y"}

node = dataclass(frozen=True)


class Node:
    """Nodes never change, so what is asked of them again and again is kept."""

    def fields(self):
        return [getattr(self, name) for name in self.__match_args__]

    @cached_property
    def parts(self):
        items = (item for field in self.fields() for item in (field if isinstance(field, tuple) else [field]))
        return [item for item in items if isinstance(item, Node)]

    @cached_property
    def nodes(self):
        return [self, *(inner for part in self.parts for inner in part.nodes)]

    @cached_property
    def free(self):
        if isinstance(self, Index):
            return [self]
        indices = dict.fromkeys(index for part in self.parts for index in part.free)
        if isinstance(self, Not):
            return [index for index in indices if not index.name.startswith("_")]
        return [index for index in indices if not (isinstance(self, Reduction) and index in self.indices)]


@dataclass(frozen=True, eq=False)
class Index(Node):
    """A name that starts with `_` is written `_`; one that starts with `#` is an axis of a whole tensor."""

    name: str

    @staticmethod
    @cache
    def __new__(cls, name):
        """There is one for each name, since the reference spends much of its time comparing them."""
        return object.__new__(cls)


@node
class Declared(Node):
    """`index: what`, which is a size, a scalar or a type."""

    index: Index
    what: object


@node
class Arithmetic(Node):
    operator: str
    left: object
    right: object


@node
class Slice(Node):
    """`index` counts through the slice."""

    index: Index
    bounds: tuple


@node
class LastStep(Node):
    pass


@node
class Cat(Node):
    pieces: tuple


@node
class Number(Node):
    value: float


@node
class IndexValue(Node):
    position: object


@node
class Size(Node):
    """Only of an index on the left, so that it need not be told from a use."""

    index: Index


@node
class Access(Node):
    name: str
    positions: tuple
    is_relation: bool = False

    @cached_property
    def index_names(self):
        """None unless each position is a bare index."""
        return [at.name for at in self.positions] if all(type(at) is Index for at in self.positions) else None


@node
class Not(Node):
    access: Access


@node
class Present(Node):
    access: Access


@node
class IndexComparison(Node):
    operator: str
    left: object
    right: object


@node
class Match(Node):
    index: Index
    pattern: str


@node
class Assignment(Node):
    index: Index
    value: object


@node
class Comparison(Node):
    operator: str
    left: Node
    right: Node


@node
class Product(Node):
    factors: tuple


@node
class Sum(Node):
    terms: tuple


@node
class Negative(Node):
    operand: Node


@node
class Quotient(Node):
    numerator: Node
    divisor: Node


@node
class Power(Node):
    base: Node
    exponent: float


@node
class Call(Node):
    function: str
    arguments: tuple


@node
class Draw(Node):
    """`uniform()` or `normal()`, the only draw of the equation with that left side."""

    function: str
    tensor: str
    positions: tuple


@node
class RandomStart(Node):
    """Where a learned tensor starts if the program does not say."""


@node
class Option(Node):
    name: str
    value: object
    # Only `batch` has them.
    indices: tuple = ()


class WithOptions(Node):
    def option(self, name, default=None):
        return next((option.value for option in self.options if option.name == name), default)


@node
class HornCall(WithOptions):
    """It takes whole tensors. Their indices are not written, and say only which axes share a range."""

    function: str
    operands: tuple
    options: tuple = ()


@node
class Reduction(Node):
    operator: str
    indices: tuple
    body: Node
    is_written: bool = True
    # If there are any, the sum is a `subsample`.
    draws: int = 0


@node
class Equation(Node):
    """`operator` is sum, min, max or avg, or `rule` for `:-`. `dotted` lists axes."""

    left: Access
    body: Node
    operator: str = "sum"
    dotted: tuple = ()
    # If so, the body is where it starts.
    is_learned: bool = False
    # It reads what was drawn, but comes out the same whatever that was.
    is_invariant: bool = False

    @property
    def name(self):
        return self.left.name


@node
class Until(Node):
    condition: Comparison

    @property
    def name(self):
        return self.condition.left.name


@node
class Data(Node):
    """An array if it has a `shape`. `storage` is inline, or one of `formats.INPUTS`."""

    name: str
    types: tuple
    elements: dict
    is_relation: bool = False
    shape: tuple | None = None
    storage: str = "inline"


@node
class Gradient(Node):
    """If `is_second`, it is the gradient of the sum of the loss's gradient."""

    name: str
    loss: Access
    of: Access
    is_second: bool = False


@node
class Training(WithOptions):
    """Of all the learned tensors. If `is_invariant`, the order of the examples does not matter."""

    verb: str
    loss: Access
    optimiser: str
    options: tuple
    is_invariant: bool = False

    name = None


@node
class Query(Node):
    """If it has a `file`, the whole tensor is written there instead."""

    access: Access
    file: str = ""

    name = None


CONDITIONS = (Not, Present, IndexComparison, Match, Assignment)


def is_condition(expr):
    return isinstance(expr, CONDITIONS) or (isinstance(expr, Access) and expr.is_relation)


def of_kind(program, kind):
    return [statement for statement in program if isinstance(statement, kind)]


def map_parts(tree, change):
    def changed(field):
        if isinstance(field, tuple):
            return tuple(map(changed, field))
        return change(field) if isinstance(field, Node) else field

    return type(tree)(*map(changed, tree.fields()))


def rewrite(tree, change):
    """Changes every node, the innermost first."""
    return change(map_parts(tree, lambda part: rewrite(part, change)))


def find(tree, kind):
    """Every node of that kind, in the order written."""
    return [inner for inner in tree.nodes if isinstance(inner, kind)] if isinstance(tree, Node) else []


def free(tree):
    """The indices that nothing in the tree reduces, in the order written."""
    return list(tree.free) if isinstance(tree, Node) else []


def factors(expr):
    return expr.factors if isinstance(expr, Product) else (expr,)


def terms(expr):
    return expr.terms if isinstance(expr, Sum) else (expr,)


def product(*operands):
    flat = tuple(factor for operand in operands for factor in factors(operand))
    return flat[0] if len(flat) == 1 else Product(flat)


def total(*operands):
    flat = tuple(term for operand in operands for term in terms(operand))
    return flat[0] if len(flat) == 1 else Sum(flat)


def call(function, *arguments):
    return Call(function, arguments)


def names_in(tree):
    return {access.name for access in find(tree, Access)}


def calls(tree, function):
    return any(call.function == function for call in find(tree, Call))


def independent_parts(program):
    """The smallest programs, no two of which name the same tensor, that it can be cut into."""
    named = [(names_in(statement) | {statement.name}) - {None} for statement in program]
    groups = []
    for names in named:
        joined = names.union(*(group for group in groups if group & names))
        groups = [group for group in groups if not group & names] + [joined]
    return [[statement for statement, names in zip(program, named, strict=True) if names <= group] for group in groups]


def without(program, names):
    """The program less those tensors and whatever reads them."""
    names = set(names)
    while readers := {statement.name for statement in program if names_in(statement) & names} - names - {None}:
        names |= readers
    return [statement for statement in program if statement.name not in names and not names_in(statement) & names]
