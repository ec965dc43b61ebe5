"""Evaluates a program. Every kind of recursion is the same loop: recompute the cycle until nothing changes."""

import math
import random
from dataclasses import replace

from .. import syntax as s
from . import functions as f
from .equations import elements
from .expressions import Expressions, compute_position, moderate
from .ranges import Ranges, is_step, slots
from .sums import place_sums
from .undecided import Undecided, blaming

MOST_ROUNDS = 200
GRADIENT_SAMPLES = 5


def of_kind(program, kind):
    return [statement for statement in program if isinstance(statement, kind)]


def cycles(program):
    """For each tensor, the tensors that are computed with it; those that it reads come before it."""
    reads = {statement.name: set() for statement in of_kind(program, s.Data | s.Equation)}
    for equation in of_kind(program, s.Equation):
        reads[equation.name] |= s.names_in(equation.body)
    if any(names - reads.keys() for names in reads.values()):
        raise Undecided("an undefined tensor")
    for until in of_kind(program, s.Until):
        for name in reads[until.name]:
            reads[name].add(until.name)
    reach = {name: {name} | names for name, names in reads.items()}
    for middle in reach:
        for names in reach.values():
            if middle in names:
                names |= reach[middle]
    order = sorted(reach, key=lambda name: len(reach[name]))
    return {name: tuple(other for other in reach if reach[other] == reach[name]) for name in order}


def rename(equation, number, cycle, declared):
    """Gives each index a name of its own, but for the steps of a cycle, and moves declared sizes to `declared`."""
    count = 0

    def visit(tree, names):
        nonlocal count
        if isinstance(tree, s.Declared):
            index = visit(tree.index, names)
            if isinstance(tree.what, int):
                declared[index] = tree.what
            return index
        if isinstance(tree, s.Index):
            return s.Index(f"{tree.name}@{names.get(tree, cycle[0] if is_step(tree) else number)}")
        if isinstance(tree, s.Reduction):
            count += 1
            names = names | dict.fromkeys(tree.indices, f"{number}.{count}")
        return s.map_parts(tree, lambda part: visit(part, names))

    return visit(equation, {})


def is_settled(old, new):
    return old.keys() == new.keys() and all(math.isclose(old[k], new[k], rel_tol=1e-13, abs_tol=1e-14) for k in old)


class Evaluation:
    def __init__(self, program):
        self.program = program
        self.cycles = cycles(program)
        self.equations, declared = [], {}
        for number, equation in enumerate(of_kind(program, s.Equation)):
            with blaming(equation.name):
                self.equations.append(rename(place_sums(equation), number, self.cycles[equation.name], declared))
        stepped_axes = {
            axis
            for equation in self.equations
            for axis, at in slots(equation)
            if axis[0] in self.cycles[equation.name] and not isinstance(at, s.Access) and any(map(is_step, s.free(at)))
        }
        self.expressions = Expressions(Ranges(of_kind(program, s.Data), self.equations, declared, stepped_axes))
        self.tables = self.expressions.tables
        self.operators = {e.name: e.operator for e in self.equations if e.operator in ("min", "max", "avg")}
        self.inexact = {
            data.name for data in of_kind(program, s.Data) if any(value * 64 % 1 for value in data.elements.values())
        }
        for cycle in dict.fromkeys(self.cycles.values()):
            with blaming(cycle[0]):
                self.solve_until(cycle)
                self.find_last_steps(cycle)
        for index, values in self.expressions.ranges_used.items():
            if not is_step(index) and values != self.expressions.ranges.values(index, self.tables):
                with blaming(next(e.name for e in self.equations if index in s.find(e, s.Index))):
                    raise Undecided("a range that depends on a later tensor")

    def is_exact(self, equation):
        names = [inner.operator for inner in s.find(equation.body, s.Reduction)]
        names += [inner.function for inner in s.find(equation.body, s.Call)]
        rounds = s.find(equation, s.Quotient | s.Draw) or equation.operator == "avg" or not f.EXACT.issuperset(names)
        return not rounds and not s.names_in(equation.body) & self.inexact

    def solve_until(self, cycle):
        self.solve(cycle)
        for until in of_kind(self.program, s.Until):
            if until.name in cycle:
                self.expressions.is_exact = False
                step = s.Index(f"t@{cycle[0]}")
                steps = sorted(self.expressions.ranges.values(step, self.tables))
                last = next((t for t in steps if self.expressions.value(until.condition, {"t": t})), steps[-1])
                self.expressions.ranges_used[step] = set(range(last + 1))
                self.solve(cycle)

    def find_last_steps(self, cycle):
        """What is written where the range of steps ends, whether or not anything is present there."""
        step = s.Index(f"t@{cycle[0]}")
        moves = [slot for e in self.equations if e.name in cycle for slot in slots(e) if s.free(slot[1]) == [step]]
        lefts = [slot for e in self.equations for slot in slots(e.left) if slot in moves]
        offsets = [compute_position(at, {step.name: 0}) for axis, at in moves if axis[0] in cycle]
        for axis, at in lefts:
            steps = self.expressions.ranges_used.get(step) or self.expressions.ranges.values(step, self.tables)
            is_downward = max(offsets) > max(compute_position(at, {step.name: 0}) for _, at in lefts)
            self.expressions.last_steps[axis] = compute_position(at, {step.name: (min if is_downward else max)(steps)})

    def solve(self, cycle):
        equations = [equation for equation in self.equations if equation.name in cycle]
        is_recursive = any(s.names_in(equation.body) & set(cycle) for equation in equations)
        for equation in equations:
            is_limit = is_recursive and equation.operator == "sum"
            if not equation.left.is_relation and (is_limit or not self.is_exact(equation)):
                self.inexact.update(cycle)
        for name in cycle:
            self.expressions.store(name, {})
        for _ in range(MOST_ROUNDS):
            new = {name: self.compute(name) for name in cycle}
            is_done = not is_recursive or all(is_settled(self.tables[name], new[name]) for name in cycle)
            for name in cycle:
                self.expressions.store(name, new[name])
            if is_done:
                return
        raise Undecided("no fixpoint")

    def compute(self, name):
        tables = [data.elements for data in of_kind(self.program, s.Data) if data.name == name]
        combine = f.REDUCTIONS[self.operators.get(name, "sum")]
        for equation in self.equations:
            if equation.name == name:
                self.expressions.is_exact = self.is_exact(equation)
                self.expressions.required = self.operators.keys() if equation.left.is_relation else ()
                tables.append(elements(self.expressions, self.skip_defined_steps(equation)))
                combine = max if equation.left.is_relation else combine
        keys = dict.fromkeys(key for table in tables for key in table)
        return {key: moderate(combine([table[key] for table in tables if key in table])) for key in keys}

    def skip_defined_steps(self, equation):
        """A step whose predecessor is out of range is skipped if another equation defines it."""
        for axis, step in enumerate(equation.left.positions):
            if not (isinstance(step, s.Index) and is_step(step)):
                continue
            steps = range(self.expressions.ranges.known_size(step))
            moves = [at for _, at in slots(equation.body) if isinstance(at, s.Arithmetic) and s.free(at) == [step]]
            for start in (other.left.positions[axis] for other in self.equations if other.name == equation.name):
                if start in steps and any(compute_position(at, {step.name: start}) not in steps for at in moves):
                    terms = [s.product(s.IndexComparison("!=", step, start), term) for term in s.terms(equation.body)]
                    equation = replace(equation, body=s.total(*terms))
        return equation


def with_data(program, name, elements):
    return [
        replace(item, elements=elements) if isinstance(item, s.Data) and item.name == name else item for item in program
    ]


def slopes(program, loss, name, tables, keys):
    """Of the loss, by finite differences, at some elements of the data `name`."""
    width = 1e-5

    def slope(key, change):
        moved = Evaluation(with_data(program, name, tables[name] | {key: tables[name][key] + change})).tables
        return (moved[loss.name].get((), 0) - tables[loss.name].get((), 0)) / change

    table = {}
    for key in keys:
        up, down = slope(key, width), slope(key, -width)
        if not math.isclose(up, down, rel_tol=1e-3, abs_tol=1e-3):
            raise Undecided("a kink")
        table[key] = (up + down) / 2
    return table


def trained(program, training, tables):
    name = training.start.name
    velocity = dict.fromkeys(tables[name], 0.0)
    for _ in range(training.steps):
        gradient = slopes(program, training.loss, name, tables, velocity)
        # A parameter that no gradient reaches is refused, and steep steps magnify the error of the estimate.
        if not 1e-4 < max(map(abs, gradient.values())) < 10:
            raise Undecided("a flat or a steep loss")
        velocity = {key: training.momentum * velocity[key] + gradient[key] for key in velocity}
        program = with_data(program, name, {key: tables[name][key] - training.rate * velocity[key] for key in velocity})
        tables = Evaluation(program).tables
    return tables


def evaluate(program):
    """The present elements of every tensor. Of a gradient only a few are estimated; the rest are None."""
    tables = Evaluation(program).tables
    for training in of_kind(program, s.Training):
        with blaming(training.name):
            tables = trained(program, training, tables)
    for gradient in of_kind(program, s.Gradient):
        with blaming(gradient.name):
            keys = sorted(tables[gradient.of.name])
            some = random.Random(0).sample(keys, min(len(keys), GRADIENT_SAMPLES))
            tables[gradient.name] = dict.fromkeys(keys) | slopes(program, gradient.loss, gradient.of.name, tables, some)
    return tables


def matches(key, positions):
    scope = {}
    return all(
        value == (scope.setdefault(at, value) if isinstance(at, s.Index) else at)
        for value, at in zip(key, positions, strict=True)
    )


def answers(program, tables):
    """For each query, its name and the elements that it prints."""
    may_lack_value = {e.name for e in of_kind(program, s.Equation) if e.operator in ("min", "max", "avg")}
    result = []
    for query in of_kind(program, s.Query):
        access = query.access
        table = {key: value for key, value in tables[access.name].items() if matches(key, access.positions)}
        if not access.is_relation and not s.free(access) and access.name not in may_lack_value:
            table.setdefault(access.positions, 0.0)
        result.append((access.name, table))
    return result
