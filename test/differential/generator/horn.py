"""Makers of calls that take Horn programs as data."""

from .. import syntax as s
from . import rules
from .builder import Domain, Scope


def options(**values):
    return tuple(s.Option(name, value) for name, value in values.items() if value is not None)


def belief(builder):
    """Clear of 0 and 1, so that a finite difference stays between them."""
    return builder.rng.randint(1, 15) / 16 if builder.chance(0.5) else 15 / 16


def formula(builder):
    """Bodies and heads from DIMACS files, which count from 1 and give a rule at most one head."""
    names, atoms = (Domain("int", tuple(range(1, builder.rng.randint(3, 9)))) for _ in range(2))
    tensors = []
    for storage, counts in (("bodies", [0, 1, 1, 2]), ("heads", [0, 1, 1, 1, 1])):
        keys = [(rule, atom) for rule in names.values for atom in builder.some(atoms.values, builder.pick(counts))]
        tensors.append(builder.data(builder.declare([names, atoms], True), dict.fromkeys(keys, 1.0), storage))
    return tensors


def closure(builder):
    """The rules and the seeds may themselves be computed."""
    axes = builder.domain(0.2), builder.domain(0.2)
    body, head = formula(builder) if builder.chance(0.2) else (builder.relation_on(*axes), builder.sparse(axes, True))
    leading, atoms = [builder.domain(0.4)] * builder.chance(0.7), body.axes[1]
    operands = (body.at(), head.at(), builder.relation_on(*leading, atoms).at())
    for function, axes in builder.some([("closure", [*leading, atoms]), ("conflict", leading)], builder.pick([1, 2])):
        left = Scope(builder).indices(axes)
        if leading and leading[0].kind == "dense" and builder.chance(0.5):
            left[0] = s.Declared(left[0], leading[0].size)
        builder.add(builder.declare(axes, True).at(*left), s.HornCall(function, operands))


def latent_gamma(builder):
    """The oracle, or the learned form on relations or on logits."""
    form, scope = builder.pick(["oracle", "oracle", "relations", "logits"]), Scope(builder)
    domains = [builder.small_domain(0.4 if form == "oracle" else 1) for _ in range(builder.pick([2, 3]))]
    *leading, rule, atom = scope.indices(domains)
    axes, state_axes = scope.axes([rule, atom]), scope.axes([*leading, atom])
    if form == "logits":
        body, head = (builder.array(axes, lambda: 2 * builder.real()) for _ in range(2))
    else:
        body, head = builder.relation_on(*axes), builder.sparse(axes, True)
    if form == "oracle":
        state = builder.sparse(state_axes, builder.chance(0.3), lambda: belief(builder))
    else:
        state = builder.array(state_axes, lambda: belief(builder))
    given = {"threshold": [rule], "confidence": [rule], "bias": [atom], "sharpness": []}
    names = builder.some(given, builder.pick({"oracle": [0], "relations": [1, 2], "logits": [0, 2]}[form]))
    tensors = {name: builder.array(scope.axes(given[name]), lambda: builder.real(positive=True)) for name in names}
    chosen = options(
        steps=builder.pick([1, 2, 3, *[None] * (form == "oracle")]),
        constants=builder.pick([None, "paper", "scaled"]) if form != "logits" else None,
        **{name: tensor.at(*given[name]) for name, tensor in tensors.items()},
    )
    operands = (body.at(rule, atom), head.at(rule, atom), state.at(*leading, atom))
    builder.named(scope, [*leading, atom], s.HornCall("latent_gamma", operands, chosen))


def soft(builder):
    """Paths along uncertain edges, with conditions on certain relations."""
    domain = builder.small_domain(0.3)
    certain = builder.relation_on(domain)
    beliefs = builder.sparse([domain] * 2, False, lambda: belief(builder))
    edge = builder.sparse([domain] * 2, True)
    path = builder.declare([domain] * builder.pick([1, 2, 2]), True)
    scope = Scope(builder)
    x, y = scope.indices(edge.axes)
    first = edge.at(x, y) if path.axes == edge.axes else certain.at(x)
    rules.add_rule(builder, path.at(*first.positions), [first])
    scope = Scope(builder)
    head, conditions = rules.step_along(builder, scope, path, path, edge)
    index = builder.pick(scope.domains)
    extra = [certain.at(index), s.Not(certain.at(index)), rules.index_comparison(builder, scope, list(scope.domains))]
    rules.add_rule(builder, head, conditions + builder.some(extra, builder.pick([0, 0, 1])))
    chosen = options(
        **{edge.name: beliefs.at()}, steps=builder.pick([1, 2, 4]), constants=builder.pick([None, "paper"])
    )
    scope = Scope(builder)
    builder.named(scope, scope.indices(path.axes), s.HornCall("soft", (path.at(),), chosen))
