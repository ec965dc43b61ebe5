"""Makes a failing program as small as it can be while it fails in the same way."""

import time
from dataclasses import replace

from . import syntax as s

OPERATIONS = (s.Product, s.Sum, s.Negative, s.Quotient, s.Power, s.Call, s.Comparison)


def smaller_expressions(expr):
    """The expression with one operation in it, or one factor or term, taken out."""
    if not isinstance(expr, (*OPERATIONS, s.Reduction)):
        return
    if isinstance(expr, OPERATIONS):
        yield from expr.parts
    if isinstance(expr, s.Product | s.Sum) and len(items := list(expr.parts)) > 2:
        yield from (type(expr)((*items[:n], *items[n + 1 :])) for n in range(len(items)))
    for part in expr.parts:
        for smaller in smaller_expressions(part):
            changed = s.map_parts(expr, lambda other, old=part, new=smaller: new if other is old else other)
            flatten = {s.Product: s.product, s.Sum: s.total}.get(type(changed))
            yield flatten(*changed.parts) if flatten else changed


def smaller_statements(item):
    if isinstance(item, s.Equation):
        for body in smaller_expressions(item.body):
            is_normalised = isinstance(body, s.Call) and body.function in s.NORMALISERS
            yield replace(item, body=body, dotted=item.dotted if is_normalised else ())
    if isinstance(item, s.Data) and 0 < len(item.elements) < 50 and item.storage != "inline":
        yield replace(item, storage="inline")
    has_rows = isinstance(item, s.Data) and item.shape is None and item.storage not in ("words", "chars", "safetensors")
    if has_rows and len(rows := list(item.elements.items())) > 1:
        chunk = len(rows) // 2 if len(rows) > 5 else 1
        yield from (replace(item, elements=dict(rows[:n] + rows[n + chunk :])) for n in range(0, len(rows), chunk))


def with_size(program, old, new):
    """The program with each axis of one size cut to another."""

    def cut(tree):
        if isinstance(tree, s.Declared) and tree.what == old:
            return replace(tree, what=new)
        if isinstance(tree, s.Data):
            axes = [n for n, kind in enumerate(tree.types) if (tree.shape[n] == old if tree.shape else kind == "int")]
            elements = {k: v for k, v in tree.elements.items() if not any(new <= k[n] < old for n in axes)}
            shape = tree.shape and tuple(new if size == old else size for size in tree.shape)
            return replace(tree, elements=elements or tree.elements, shape=shape)
        return s.map_parts(tree, cut)

    return list(map(cut, program))


def only_needed(program):
    # Queries and training have no name.
    needed = {None} | {until.name for until in s.of_kind(program, s.Until)}
    while more := {name for item in program if item.name in needed for name in s.names_in(item)} - needed:
        needed |= more
    return [item for item in program if item.name in needed]


def smaller_programs(program):
    """The largest cuts come first."""
    statements = [item for item in program if not isinstance(item, s.Query)]
    lefts = {equation.name: equation.left for equation in s.of_kind(program, s.Equation)}
    for left in lefts.values():
        positions = tuple(s.Index(f"a{axis}") for axis in range(len(left.positions)))
        yield only_needed([*statements, s.Query(replace(left, positions=positions))])
    for query in s.of_kind(program, s.Query):
        yield only_needed([*statements, query])
    for name in dict.fromkeys(item.name for item in reversed(statements) if item.name):
        yield s.without(program, [name])
    if any(getattr(item, "is_invariant", False) for item in program):
        return  # any further cut could make that untrue
    for n, item in enumerate(program):
        if isinstance(item, s.Equation) and sum(other.name == item.name for other in program) > 1:
            yield only_needed(program[:n] + program[n + 1 :])
    for size in sorted({size for data in s.of_kind(program, s.Data) for size in data.shape or ()})[::-1]:
        yield from (with_size(program, size, new) for new in (2, size // 2) if 1 < new < size)
    for n, item in reversed(list(enumerate(program))):
        yield from (only_needed([*program[:n], new, *program[n + 1 :]]) for new in smaller_statements(item))


def weight(program):
    data = s.of_kind(program, s.Data)
    nodes = sum(len(s.find(item, s.Node)) for item in program)
    return nodes, sum(len(item.elements) + (item.storage != "inline") for item in data)


def shrink(program, failure, answer, check, seconds):
    """`answer` gives a program's right answers; `check` takes both, and gives a failure or None."""
    deadline = time.monotonic() + seconds
    while True:
        for candidate in smaller_programs(program):
            if time.monotonic() > deadline:
                return program, failure
            if weight(candidate) >= weight(program):
                continue
            try:
                found = check(candidate, answer(candidate))
            except Exception:
                # A cut may leave anything, and the reference is written only for valid programs.
                continue
            if found and found.kind == failure.kind:
                program, failure = candidate, found
                break
        else:
            return program, failure
