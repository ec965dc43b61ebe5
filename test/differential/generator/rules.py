"""Makers of relations."""

from .. import syntax as s
from .builder import SYMBOLS, Domain, Scope, dense

ORDERINGS = ["<", "<=", ">", ">="]
COMPARISONS = ["==", "!=", *ORDERINGS]


def some_relation(builder, domain=None):
    found = builder.recent(lambda tensor: tensor.is_relation and (not domain or domain in tensor.axes))
    if found and (builder.chance(0.65) or (domain and not domain.values)):
        return found
    axes = [domain or builder.domain(0.2)] + [builder.domain(0.2) for _ in range(builder.pick([0, 1, 1, 1, 2, 3]))]
    return builder.sparse(builder.some(axes, len(axes)), True) if axes[0].values else None


def arithmetic(builder, scope, index, is_position=True):
    """Integer arithmetic that cannot overflow. Only in an index position does `/` round down."""
    is_small = scope.domains[index].is_small_integer
    small = [other for other, domain in scope.domains.items() if domain.is_small_integer]
    match builder.pick(["+", "-", "%"] + ["/"] * is_position + ["*", "+*"] * is_small):
        case "+" | "-" as operator:
            return s.Arithmetic(operator, index, builder.pick([1, 2, *small]))
        case "+*":
            return s.Arithmetic("+", s.Arithmetic("*", builder.pick([2, -3]), index), builder.pick(small))
        case operator:
            return s.Arithmetic(operator, index, builder.pick([2, 3, -2]))


def index_comparison(builder, scope, indices):
    index = builder.pick(indices)
    domain = scope.domains[index]
    others = [other for other in indices if other != index and scope.domains[other] == domain]
    constants = domain.values or ["Ann" if domain.kind == "symbol" else 1]
    other = builder.pick(others if others and builder.chance(0.7) else constants)
    if domain.kind == "symbol":
        return s.IndexComparison(builder.pick(["==", "!=", "!="]), index, other)
    within = Scope(builder, {known: scope.domains[known] for known in indices})
    left = arithmetic(builder, within, index, False) if builder.chance(0.25) else index
    return s.IndexComparison(builder.pick(COMPARISONS), left, other)


def negation(builder, scope, indices, forbidden=()):
    index = builder.pick(indices)
    tensor = some_relation(builder, scope.domains[index])
    if not tensor or tensor in forbidden:
        return index_comparison(builder, scope, indices)
    positions = []
    for axis, domain in enumerate(tensor.axes):
        known = [other for other in indices if scope.domains[other] == domain]
        unnamed = s.Index(f"_{tensor.name}.{axis}")
        positions.append(builder.pick(known if known and builder.chance(0.85) else [unnamed, *domain.values[:1]]))
    return s.Not(tensor.at(*positions))


def filters(builder, scope, indices, forbidden=()):
    if not indices:
        return []
    return [negation(builder, scope, indices, forbidden) for _ in range(builder.chance(0.3))] + [
        index_comparison(builder, scope, indices) for _ in range(builder.pick([0, 0, 0, 0, 1, 1, 2]))
    ]


def body(builder, scope, first=(), needed=(), forbidden=()):
    """Conditions that start with the relations `first` and have an index on each domain in `needed`."""
    atoms = [scope.access(tensor, 0.6, 0.05) for tensor in first]
    for _ in range(builder.pick([0, 1, 1, 2]) + (not atoms)):
        joined = builder.pick(scope.domains.values()) if scope.domains else None
        if len(scope.domains) < 5 and (tensor := some_relation(builder, joined)):
            atoms.append(scope.access(tensor, 0.6, 0.07))
    for domain in needed:
        while not scope.on(domain):
            atoms.append(scope.access(some_relation(builder, domain), 0.7))
    return atoms + filters(builder, scope, list(scope.domains), forbidden)


def add_rule(builder, head, conditions):
    """Writes `_` for some of the indices that occur once, and sometimes the rule as an equation."""
    if builder.chance(0.9):  # a rule that contradicts itself tests little else
        conditions = [item for item in conditions if not (isinstance(item, s.Not) and item.access in conditions)]
    rule = s.Equation(head, s.product(*conditions), "rule")
    indices = s.find(rule, s.Index)
    unnamed = [index for index in indices if indices.count(index) == 1 and builder.chance(0.5)]

    def hide(tree):
        return s.Index("_" + tree.name) if tree in unnamed else s.map_parts(tree, hide)

    as_equation = builder.chance(0.15) and not s.find(rule, s.Assignment | s.Match | s.Comparison)
    builder.add(head, hide(rule.body), "sum" if as_equation else "rule")


def head_for(builder, scope, tensor):
    positions = []
    for domain in tensor.axes:
        unused = [index for index in scope.on(domain) if index not in positions]
        constants = domain.values if builder.chance(0.05) else ()
        positions.append(builder.pick(constants or unused or scope.on(domain)))
    return tensor.at(*positions)


def relation(builder):
    scope = Scope(builder)
    conditions = body(builder, scope)
    indices = builder.some(scope.domains, builder.pick([0, 1, 1, 2, 2, 2, 3, 4]))
    tensor = builder.declare(scope.axes(indices), True)
    add_rule(builder, tensor.at(*indices), conditions)
    for _ in range(builder.pick([0, 0, 1, 2])):
        scope = Scope(builder)
        conditions = body(builder, scope, needed=tensor.axes, forbidden=[tensor])
        add_rule(builder, head_for(builder, scope, tensor), conditions)


def recursive_relations(builder):
    """One relation or two that read each other, started from a rule, from facts or from a file."""
    domain = builder.domain(0.2)
    edge = builder.relation_on(domain, domain)
    shapes = [
        [domain],
        [domain] * 2,
        [domain] * 2,
        [domain, builder.domain(0.2)],
        [builder.domain(0.2), domain, domain],
    ]
    axes = builder.pick(shapes)
    if builder.chance(0.15):
        first = builder.sparse(axes, True)
    else:
        start = builder.relation_on(*axes)
        first = builder.declare(axes, True)
        access = Scope(builder).access(start, 0)
        add_rule(builder, first.at(*access.positions), [access])
    group = [first] + [builder.declare(builder.pick(shapes[:3]), True) for _ in range(builder.chance(0.3))]
    for tensor, source in zip(group, reversed(group), strict=True):
        for _ in range(builder.pick([1, 1, 2])):
            scope = Scope(builder)
            if tensor.axes == source.axes and builder.chance(0.6):
                head, conditions = step_along(builder, scope, tensor, source, edge)
                conditions += filters(builder, scope, list(scope.domains), group)
            else:
                sources = [source, builder.pick([edge, edge, *group])]
                conditions = body(builder, scope, sources, tensor.axes, group)
                head = head_for(builder, scope, tensor)
            add_rule(builder, head, conditions)


def step_along(builder, scope, tensor, source, edge):
    """Moves one column or more along an edge, as closures and same-generation do."""
    indices = scope.indices(source.axes)
    conditions = [source.at(*indices)]
    movable = [axis for axis, domain in enumerate(source.axes) if domain == edge.axes[0]]
    for axis in builder.some(movable, builder.pick([1, 1, 2])):
        moved = scope.index(edge.axes[0])
        link = source if source.axes == edge.axes and builder.chance(0.25) else edge
        conditions.append(link.at(*builder.some([indices[axis], moved], 2)))
        indices[axis] = moved
    return tensor.at(*indices), conditions


def computed_values(builder):
    scope = Scope(builder)
    conditions = body(builder, scope)
    integers = [index for index, domain in scope.domains.items() if domain.type == "int"]
    if not integers:
        return
    index = builder.pick(integers)
    value, kept = arithmetic(builder, scope, index), builder.some(scope.domains, builder.pick([0, 1, 2]))
    axes = [*scope.axes(kept), builder.open_domain()]
    if builder.chance(0.3) and scope.domains[index].values:
        conditions.append(builder.relation_on(scope.domains[index]).at(value))
    if value.operator != "/" and builder.chance(0.5):
        conditions.append(s.Assignment(scope.index(axes[-1]), value))
        value = conditions[-1].index
    add_rule(builder, builder.declare(axes, True).at(*kept, value), conditions)


def counter(builder):
    """Recursion that makes new integers: the lengths of walks up to a bound, perhaps for each value of a key."""
    domain, scope = builder.domain(0.2), Scope(builder)
    edge = builder.relation_on(domain, domain)
    x, y, n = scope.indices([domain, domain, builder.open_domain()])
    keys = scope.indices(builder.domain(0.2) for _ in range(builder.pick([0, 1, 1])))
    start = builder.relation_on(*scope.axes([x, *keys])).at(x, *keys)
    order = builder.some(range(2 + len(keys)), 3)

    def arranged(*positions):
        return [[*positions, *keys][axis] for axis in order]

    tensor = builder.declare(scope.axes(arranged(x, n)), True)
    add_rule(builder, tensor.at(*arranged(x, builder.pick([0, -3]))), [start])
    stride = builder.pick([1, 2, -1])
    bound = s.IndexComparison("<", n, builder.pick([2, 5])) if stride > 0 else s.IndexComparison(">=", n, -4)
    conditions = [tensor.at(*arranged(x, n)), edge.at(x, y), bound, *filters(builder, scope, [x, y, *keys], [tensor])]
    add_rule(builder, tensor.at(*arranged(y, s.Arithmetic("+", n, stride))), conditions)


def strings(builder):
    domains = [domain for domain in builder.sparse_domains if domain.kind == "symbol"]
    if not domains:
        return
    source, scope = builder.relation_on(domains[0], domains[0]), Scope(builder)
    x, y, z = scope.indices([*source.axes, Domain("symbol", label=str(len(builder.tensors)))])
    match builder.pick(["match", "cat", "order"]):
        case "match":
            condition = s.Match(x, builder.pick(["^[A-Z]", "b", "[0-9]$", "^.{1,2}$"]))
            add_rule(builder, builder.declare(source.axes, True).at(x, y), [source.at(x, y), condition])
        case "cat":
            condition = s.Assignment(z, s.Cat((x, builder.pick(["", "/", 7]), y)))
            add_rule(builder, builder.declare(scope.axes([x, z]), True).at(x, z), [source.at(x, y), condition])
        case "order":
            head = builder.declare(source.axes, True).at(s.Declared(x, "symbol"), y)
            add_rule(builder, head, [source.at(x, y), s.IndexComparison(builder.pick(ORDERINGS), x, y)])


def text(builder):
    """A text, its pairs of neighbouring tokens, and the text backwards."""
    storage = builder.pick(["words", "chars"])
    vocabulary = [symbol for symbol in SYMBOLS if " " not in symbol] if storage == "words" else [*"abcé妈 ."]
    tokens = Domain("symbol", tuple(builder.some(vocabulary, 5)))
    positions = Domain("int", tuple(range(builder.rng.randint(2, 20))))
    source, scope = builder.declare([positions, tokens], True), Scope(builder)
    elements = {(position, builder.pick(tokens.values)): 1.0 for position in positions.values}
    builder.data(source, elements, storage)
    p, a, b = scope.indices([positions, tokens, tokens])
    pairs = builder.declare([tokens, tokens], builder.chance(0.5))
    builder.add(pairs.at(a, b), s.product(source.at(p, a), source.at(s.Arithmetic("+", p, 1), b)))
    backwards = builder.declare(source.axes, True)
    builder.add(backwards.at(s.Arithmetic("-", positions.size - 1, p), a), source.at(p, a), "rule")
    builder.texts[backwards.name] = storage


def count(builder):
    """A relation counted, and the count as an index again."""
    scope = Scope(builder)
    atom = scope.access(some_relation(builder), 0.3)
    kept = builder.some(s.free(atom), builder.pick([0, 1, 1, 2]))
    conditions = filters(builder, scope, s.free(atom))
    counts = builder.declare(scope.axes(kept))
    builder.add(counts.at(*kept), s.product(atom, *conditions))
    if builder.chance(0.6):
        n = scope.index(builder.open_domain())
        head = builder.declare(scope.axes([*kept, n]), True).at(*kept, n)
        add_rule(builder, head, [atom, s.Assignment(n, counts.at(*kept))])


def threshold(builder):
    """A relation from a real tensor."""
    tensor = builder.recent(lambda tensor: not tensor.is_relation) or builder.array([dense(5)])
    scope = Scope(builder)
    access = scope.access(tensor, 0.2)
    indices = s.free(access)
    kept = builder.some(indices, builder.pick([1, 2, 3]))
    comparison = s.Comparison(builder.pick(ORDERINGS), access, s.Number(builder.real() + builder.pick([0, 0.0625])))
    if builder.chance(0.2):
        builder.add(builder.declare(scope.axes(kept), True).at(*kept), access)
        return
    if tensor.is_array and builder.chance(0.5):
        sources = []
    elif all(domain.values for domain in tensor.axes) and builder.chance(0.6):
        sources = [builder.relation_on(scope.domains[index]).at(index) for index in indices]
    else:
        sources = [s.Present(access)] * bool(indices)
    builder.add(builder.declare(scope.axes(kept), True).at(*kept), s.product(*sources, comparison), "rule")
