"""Horn closure, LatentGamma by its dense formulas, and `soft`. A rule is a set of atoms and a head."""

import itertools
import math
import operator
from collections import Counter, defaultdict
from dataclasses import dataclass

from .. import syntax as s
from .expressions import Expressions
from .functions import normalise, sigmoid
from .undecided import Undecided


def bodies_of(relation):
    bodies = defaultdict(set)
    for rule, atom in relation:
        bodies[rule].add(atom)
    return bodies


def rules_of(body, head):
    bodies = bodies_of(body)
    return [(bodies[rule], atom) for rule, atom in head]


def least_model(rules, seeds):
    model = set(seeds)
    while more := {head for body, head in rules if body <= model} - model:
        model |= more
    return model


def closure(expressions, left, call):
    body, head, seeds = (expressions.tables[operand.name] for operand in call.operands)
    rules, with_heads = rules_of(body, head), {rule for rule, _ in head}
    constraints = [atoms for rule, atoms in bodies_of(body).items() if rule not in with_heads]
    leading = left.positions[:-1] if call.function == "closure" else left.positions
    scenarios = {key[:-1] for key in seeds} if leading else [()]
    if leading and leading[0] in expressions.ranges.confined:
        scenarios = zip(expressions.range_of(leading[0]))
    keys = []
    for scenario in scenarios:
        model = least_model(rules, (key[-1] for key in seeds if key[:-1] == scenario))
        if any(constraint <= model for constraint in constraints):
            keys += [scenario] * (call.function == "conflict")
        elif call.function == "closure":
            keys += [(*scenario, atom) for atom in model]
    return dict.fromkeys(keys, 1.0)


def dot(a, b):
    return sum(map(operator.mul, a, b))


@dataclass
class Gamma:
    """`body` has a row for each rule, and `route` one for each atom."""

    body: list
    route: list
    threshold: list
    confidence: list
    bias: list
    sharpness: float
    gain: float

    def step(self, state):
        rules = zip(self.body, self.threshold, self.confidence, strict=True)
        fire = [weight * sigmoid(self.sharpness * (dot(row, state) - least)) for row, least, weight in rules]
        z = [self.gain * sigmoid(5) * dot(row, fire) - bias for row, bias in zip(self.route, self.bias, strict=True)]
        return [state[i] + (1 - state[i]) * sigmoid(5 * z[i]) * sigmoid(z[i]) for i in range(len(state))]


def gamma_of(body_logits, head_logits, sizes, counts, sharpness, gain):
    fired, idle = (gain * sigmoid(5) * 0.95 * sigmoid(sign * sharpness / 2) for sign in (1, -1))
    body = [list(map(sigmoid, row)) for row in body_logits]
    route = list(zip(*(normalise("softmax", row) for row in head_logits), strict=True))
    thresholds = [size - 0.5 for size in sizes or map(sum, body)]
    biases = [(fired + count * idle) / 2 for count in counts or map(sum, route)]
    return Gamma(body, route, thresholds, [0.95] * len(body), biases, sharpness, gain)


def oracle(rules, atoms, call, sharpness=None):
    if not 0 < len(rules) * len(atoms) < 20_000:
        raise Undecided("no rules, or too many")
    counts = Counter(head for _, head in rules)
    scale = math.log if call.option("constants", "scaled") == "scaled" else lambda _: 0
    eta, psi = 10 + scale(len(atoms)), 20 + scale(len(atoms))
    gamma = gamma_of(
        [[eta if atom in body else -eta for atom in atoms] for body, _ in rules],
        [[psi * (atom == head) for atom in atoms] for _, head in rules],
        [len(body) for body, _ in rules],
        [counts[atom] for atom in atoms],
        10 + 4 * scale(max([1, *counts.values()])) if sharpness is None else sharpness,
        5 + 3 * scale(max([1, *(len(body) for body, _ in rules)])),
    )
    gamma.bias = [bias if counts[atom] else 10 for atom, bias in zip(atoms, gamma.bias, strict=True)]
    return gamma


def run(expressions, gamma, states, steps):
    """Without `steps`, until no atom has crossed a half for four. A nudged copy shows where rounding would grow."""
    nudged, remaining = [[value * (1 - 1e-6) for value in state] for state in states], steps or 4
    while remaining:
        expressions.spend(len(states) * len(gamma.body) * len(gamma.bias) // 8 + 1)
        before, states, nudged = states, list(map(gamma.step, states)), list(map(gamma.step, nudged))
        values = list(zip(*map(itertools.chain.from_iterable, (before, states, nudged)), strict=True))
        if any(abs(new - other) > 1e-4 or (steps is None and abs(new - 0.5) < 1e-3) for _, new, other in values):
            raise Undecided("steps that magnify rounding")
        remaining = 4 if steps is None and any(old <= 0.5 < new for old, new, _ in values) else remaining - 1
    return states


def run_oracle(expressions, rules, atoms, states, call):
    if not all(0 <= value <= 1 for state in states for value in state):
        raise Undecided("a state outside 0 to 1")
    results = run(expressions, oracle(rules, atoms, call), states, call.option("steps"))
    for state, result in zip(states, results, strict=True):
        derivable = least_model(rules, itertools.compress(atoms, state))
        if any(value > 0.4 and atom not in derivable for atom, value in zip(atoms, result, strict=True)):
            raise Undecided("steps beyond the window")
    return results


def latent_gamma(expressions, left, call):
    body, head, state = (expressions.tables[operand.name] for operand in call.operands)
    *leading, atoms = (sorted(expressions.range_of(index)) for index in left.positions)
    scenarios = list(itertools.product(*leading))
    states = [[state.get((*scenario, atom), 0) for atom in atoms] for scenario in scenarios]
    given = {o.name: expressions.tables[o.value.name] for o in call.options if isinstance(o.value, s.Access)}
    sharpness = given.get("sharpness", {}).get(())
    if call.operands[0].is_relation and not given:
        results = run_oracle(expressions, rules_of(body, head), atoms, states, call)
    else:
        if call.operands[0].is_relation:
            names = [rule for rule, _ in head]
            gamma = oracle(rules_of(body, head), atoms, call, sharpness)
        else:
            names = sorted({rule for rule, _ in head})
            logits = ([[table[rule, atom] for atom in atoms] for rule in names] for table in (body, head))
            gamma = gamma_of(*logits, None, None, 10 if sharpness is None else sharpness, 5)
        for option, keys in (("threshold", names), ("confidence", names), ("bias", atoms)):
            if option in given:
                setattr(gamma, option, [given[option].get((key,), 0) for key in keys])
        results = run(expressions, gamma, states, call.option("steps"))
    keys = [(*scenario, atom) for scenario in scenarios for atom in atoms]
    return dict(zip(keys, itertools.chain.from_iterable(results), strict=True))


def ground(expressions, equations, edge, facts):
    """Every instance of the rules, with `edge` holding just for `facts`. An atom is a relation and a tuple."""
    inner, names, rules = Expressions(expressions.ranges), {equation.name for equation in equations}, []
    for name, table in (expressions.tables | {edge: dict.fromkeys(facts, 1.0)}).items():
        inner.store(name, table)
    while True:
        count = len(rules)
        for name in names:
            inner.store(name, {key: 1.0 for _, (other, key) in rules if other == name})
        rules = []
        for equation in equations:
            atoms = [factor for factor in s.factors(equation.body) if isinstance(factor, s.Access)]
            for scope, _ in inner.samples("sum", s.free(equation.body), equation.body, {}):
                body = {(atom.name, inner.key(atom, scope)) for atom in atoms}
                rules.append((body, (equation.name, inner.key(equation.left, scope))))
        if len(rules) == count:
            return rules


def without_sum(tree):
    return tree.body if isinstance(tree, s.Reduction) else tree


def soft(expressions, call, equations):
    """The generator gives the beliefs first, and only the goal's own rules read the uncertain relation."""
    goal, edge, beliefs = call.operands[0].name, call.options[0].name, expressions.tables[call.options[0].value.name]
    own = [s.rewrite(equation, without_sum) for equation in equations if equation.name == goal]
    if not any(edge in s.names_in(equation) for equation in own):
        raise Undecided("a goal that does not depend on the beliefs")
    rules, start = [], {(edge, key): value for key, value in beliefs.items()}
    for body, head in ground(expressions, own, edge, beliefs):
        certain = {atom for atom in body if atom[0] not in (goal, edge)}
        rules += [(body, head)] * (body != certain)
        start |= dict.fromkeys([head] if body == certain else certain, 1.0)
    atoms = sorted({atom for body, head in rules for atom in [*body, head]} | start.keys(), key=repr)
    (result,) = run_oracle(expressions, rules, atoms, [[start.get(atom, 0) for atom in atoms]], call)
    return {key: value for (name, key), value in zip(atoms, result, strict=True) if name == goal}


def elements(expressions, equation, equations):
    left, call = equation.left, equation.body
    if call.function == "soft":
        return soft(expressions, call, equations)
    return (latent_gamma if call.function == "latent_gamma" else closure)(expressions, left, call)
