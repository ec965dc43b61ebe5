"""Makes a valid program, with its data, from a seed."""

import itertools
import random

from .. import reference
from .. import syntax as s
from . import arrays, draws, equations, horn, learning, recursion, rules
from .builder import Builder, Scope, volume

# Each maker adds a few statements; the number is its weight.
LOGIC = {
    rules.relation: 6,
    rules.computed_values: 2,
    rules.recursive_relations: 4,
    rules.counter: 2,
    rules.strings: 1,
    rules.text: 0.5,
    horn.closure: 1,
}
NUMBERS = {
    equations.einsum: 6,
    equations.general: 6,
    equations.projection: 4,
    equations.normaliser: 3,
    equations.squared_error: 1,
    equations.shielded: 1,
    arrays.formula: 1,
    arrays.convolution: 2,
    arrays.scatter: 2,
    arrays.slices: 1,
    arrays.lookup: 1,
    arrays.concat: 1,
    draws.noise: 1,
    draws.sample: 0.5,
    draws.certain: 0.2,
    draws.frequencies: 0.1,
    draws.subsample: 0.4,
    horn.latent_gamma: 1,
}
CYCLES = {
    recursion.recurrence: 4,
    recursion.chain: 4,
    recursion.layers: 1,
    recursion.nested: 0.5,
    recursion.two_indices: 1,
    recursion.edits: 0.7,
    recursion.until: 1,
    recursion.extremal: 2,
    recursion.numeric: 2,
    recursion.stepped_closure: 1,
    draws.walk: 0.3,
    horn.soft: 1,
}
BRIDGES = {rules.threshold: 3, rules.count: 2}
MIXES = [LOGIC, LOGIC | BRIDGES, NUMBERS, NUMBERS | CYCLES, LOGIC | NUMBERS | CYCLES | BRIDGES]


def drop_undecided(program):
    """What is left of the program, and its tensors, once the reference can decide all of it."""
    while True:
        try:
            return program, reference.evaluate(program)
        except reference.Undecided as undecided:
            program = s.without(program, [undecided.tensor]) if undecided.tensor else []


def is_read(program, name):
    return any(name in s.names_in(item) for item in program if item.name != name)


def without_unread_data(program):
    computed = {item.name for item in program if not isinstance(item, s.Data)}
    return [item for item in program if item.name in computed or is_read(program, item.name)]


def output(builder, tensor, table):
    lengths = [len({key[axis] for key in table}) for axis in range(len(tensor.axes))]
    is_full = not tensor.is_relation and table and table.keys() == set(itertools.product(*map(range, lengths)))
    endings = ["csv", "tsv", "tsv.gz"] + ["npy", "grid" if len(lengths) == 2 else "npy"] * bool(is_full)
    if all(axis.kind == "dense" for axis in tensor.axes):
        endings += ["tns", *["mtx"] * (len(tensor.axes) < 3)]
    if table and not tensor.is_relation and volume(tensor.axes) < 5000:
        endings.append("safetensors")
    ending = builder.texts.get(tensor.name) or builder.pick(endings)
    return s.Query(tensor.at(*Scope(builder).indices(tensor.axes)), f"{tensor.name}.out.{ending}")


def query(builder, tensor, table):
    if tensor.name in builder.texts or (tensor.axes and builder.chance(0.15)):
        return output(builder, tensor, table)
    scope = Scope(builder)
    positions = [scope.index(domain, reuse=0.1) for domain in tensor.axes]
    if table and builder.chance(0.4):
        for axis in range(len(positions)):
            if builder.chance(0.6):
                positions[axis] = builder.pick(sorted(table))[axis]
    elif tensor.is_array and tensor.axes and tensor.axes[0].kind == "dense" and builder.chance(0.15):
        start = builder.pick(tensor.axes[0].values)
        positions[0] = s.Slice(s.Index("#0"), (start, min(start + 2, tensor.axes[0].size), None))
    return s.Query(tensor.at(*positions))


def computed_names(program):
    return list(dict.fromkeys(equation.name for equation in s.of_kind(program, s.Equation)))


def queries(builder, program, tables):
    """Most tensors that others read are left unasked, so that the compiler is free to fuse or restrict them."""
    names = computed_names(program)
    asked = [name for name in names if name == names[-1] or not is_read(program, name) or builder.chance(0.3)]
    return [query(builder, builder.tensors[name], tables[name]) for name in asked]


def fill(builder, mixes, most):
    makers = builder.pick(mixes)
    for maker in builder.rng.choices(list(makers), list(makers.values()), k=builder.rng.randint(2, most)):
        maker(builder)


def generate_large(seed):
    """A program that is beyond the reference, and so may be invalid. It prints sums along each axis of its results."""
    builder = Builder(seed, random.Random(seed), "large")
    fill(builder, MIXES, 3)
    program = builder.statements
    for name in computed_names(program):
        access = learning.whole(builder, name)
        for n, kept in enumerate([(), *zip(access.positions)]):
            left = s.Access(f"Sum{n}{name}", kept)
            program += [s.Equation(left, access), s.Query(left)]
    return without_unread_data(program)


def add_learning(builder):
    if builder.kind == "training" and builder.chance(0.02):
        learning.own_weights(builder)
        return
    fill(builder, MIXES[2:], 3)
    builder.statements, _ = drop_undecided(builder.statements)
    (learning.training if builder.kind == "training" else learning.gradients)(builder)


def generate(seed, kind):
    """The independent parts of a program, each with its answers."""
    rng, parts = random.Random(seed), []
    while not parts:
        builder = Builder(seed, rng, kind)
        if kind == "plain":
            fill(builder, MIXES, 6)
        else:
            add_learning(builder)
        for part in s.independent_parts(builder.statements):
            if kind == "plain" or s.of_kind(part, s.Query):
                program, tables = drop_undecided(part)
                program += queries(builder, program, tables) if kind == "plain" else []
                if answers := reference.answers(program, tables):
                    parts.append((without_unread_data(program), answers))
    return parts
