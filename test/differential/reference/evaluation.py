"""Evaluates a program. Every kind of recursion is the same loop: recompute the cycle until nothing changes."""

import math
from dataclasses import replace

from .. import syntax as s
from . import functions as f
from . import horn
from .equations import elements
from .expressions import Expressions, compute_position, moderate
from .ranges import Ranges, is_step, slots
from .sums import place_sums
from .undecided import Undecided, blaming

MOST_ROUNDS = 200


def cycles(program):
    """For each tensor, the tensors that are computed with it; those that it reads come before it."""
    reads = {statement.name: set() for statement in s.of_kind(program, s.Data | s.Equation)}
    for equation in s.of_kind(program, s.Equation):
        reads[equation.name] |= s.names_in(equation.body)
    if any(names - reads.keys() for names in reads.values()):
        raise Undecided("an undefined tensor")
    for until in s.of_kind(program, s.Until):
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
        for number, equation in enumerate(s.of_kind(program, s.Equation)):
            with blaming(equation.name):
                self.equations.append(rename(place_sums(equation), number, self.cycles[equation.name], declared))
        stepped_axes = {
            axis
            for equation in self.equations
            for axis, at in slots(equation)
            if axis[0] in self.cycles[equation.name] and not isinstance(at, s.Access) and any(map(is_step, s.free(at)))
        }
        self.expressions = Expressions(Ranges(s.of_kind(program, s.Data), self.equations, declared, stepped_axes))
        self.tables = self.expressions.tables
        self.operators = {e.name: e.operator for e in self.equations if e.operator in ("min", "max", "avg")}
        self.inexact = {
            data.name for data in s.of_kind(program, s.Data) if any(value * 64 % 1 for value in data.elements.values())
        }
        # The tensors whose values hang on draws that the reference cannot know. It goes on with draws of its own.
        self.drawn = set()
        self.solve_all(self.cycles)

    def solve_all(self, names):
        self.expressions.work = 0
        self.expressions.ranges_used.clear()
        for cycle in dict.fromkeys(cycle for name, cycle in self.cycles.items() if name in names):
            with blaming(cycle[0]):
                self.solve_until(cycle)
                self.find_last_steps(cycle)
        for index, values in self.expressions.ranges_used.items():
            if not is_step(index) and values != self.expressions.ranges.values(index, self.tables):
                with blaming(next(e.name for e in self.equations if index in s.find(e, s.Index))):
                    raise Undecided("a range that depends on a later tensor")

    def readers(self, names):
        """The other tensors that are computed from those."""
        return self.cycles.keys() - {statement.name for statement in s.without(self.program, names)} - set(names)

    def change(self, tables):
        """Gives some tensors other values, and computes their readers again."""
        for name, table in tables.items():
            self.expressions.store(name, table)
        self.inexact.update(tables)
        self.solve_all(self.readers(tables))

    def scalar(self, access):
        return self.tables[access.name].get((), 0)

    def is_drawn(self, equation):
        draws = s.calls(equation, "sample") or any(inner.draws for inner in s.find(equation, s.Reduction))
        is_drawn = draws or s.find(equation, s.RandomStart) or s.names_in(equation.body) & self.drawn
        return bool(is_drawn) and not equation.is_invariant

    def is_exact(self, equation):
        names = [inner.operator for inner in s.find(equation.body, s.Reduction)]
        names += [inner.function for inner in s.find(equation.body, s.Call)]
        names += ["pow" for inner in s.find(equation.body, s.Power) if inner.exponent not in (2, 3)]
        names += ["avg"] * (equation.operator == "avg")
        rounds = s.find(equation, s.Quotient | s.Draw | s.HornCall) or not f.EXACT.issuperset(names)
        return not rounds and not s.names_in(equation.body) & self.inexact

    def untils(self, cycle):
        return [until for until in s.of_kind(self.program, s.Until) if until.name in cycle]

    def solve_until(self, cycle):
        self.solve(cycle)
        for until in self.untils(cycle):
            self.expressions.is_exact = False
            step = s.Index(f"t@{cycle[0]}")
            steps = sorted(self.expressions.range_of(step))
            last = next((t for t in steps if self.expressions.value(until.condition, {"t": t})), steps[-1])
            self.expressions.ranges_used[step] = set(range(last + 1))
            self.solve(cycle)

    def find_last_steps(self, cycle):
        """What is written where the range of steps ends, whether or not anything is present there."""
        step = s.Index(f"t@{cycle[0]}")

        def offsets(trees):
            moves = [(axis, at) for tree in trees for axis, at in slots(tree) if s.free(at) == [step]]
            return [(axis, compute_position(at, {step.name: 0})) for axis, at in moves if axis[0] in cycle]

        written, read = offsets(e.left for e in self.equations), offsets(e.body for e in self.equations)
        if written and not read:
            raise Undecided("steps with no recurrence")
        for axis, offset in written:
            is_downward = max(by for _, by in read) > max(by for _, by in written)
            self.expressions.last_steps[axis] = (min if is_downward else max)(self.expressions.range_of(step)) + offset

    def solve(self, cycle):
        equations = [equation for equation in self.equations if equation.name in cycle]
        is_recursive = any(s.names_in(equation.body) & set(cycle) for equation in equations)
        for equation in equations:
            is_limit = is_recursive and equation.operator == "sum"
            if not equation.left.is_relation and (is_limit or not self.is_exact(equation)):
                self.inexact.update(cycle)
            if self.is_drawn(equation):
                self.drawn.update(cycle)
                if any(other.left.is_relation for other in equations) or self.untils(cycle):
                    raise Undecided("presence that hangs on a draw")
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
        tables = [data.elements for data in s.of_kind(self.program, s.Data) if data.name == name]
        combine = f.REDUCTIONS[self.operators.get(name, "sum")]
        for equation in self.equations:
            if equation.name == name:
                self.expressions.is_exact = self.is_exact(equation)
                self.expressions.is_drawn = name in self.drawn
                self.expressions.required = self.operators.keys() if equation.left.is_relation else ()
                if isinstance(equation.body, s.HornCall):
                    tables.append(horn.elements(self.expressions, equation, self.equations))
                else:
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
