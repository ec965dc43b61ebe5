"""The program so far, its data, and the indices of one statement."""

import itertools
import math
from dataclasses import dataclass

from .. import syntax as s

SYMBOLS = ["Ann", "Bob", "cy", "New York", "Zoë", "妈妈", "a,b", "A", "Ab", "b2", "7up", "Q_1"]
LARGE_INTEGERS = [-(2**62), -(2**31) - 1, -5, 0, 2**31, 2**32 + 1, 2**53, 2**53 + 1, 2**62]
# On either side of the widths of vectors, register tiles and the words of a bitmap.
WIDE_SIZES = [7, 8, 9, 13, 15, 16, 17, 23, 31, 33, 47, 63, 64, 65, 67, 97, 129]
# Enough for several threads and several blocks of a contraction.
LARGE_SIZES = [100, 129, 191, 256, 301, 523]
INDEX_NAMES = [*"ijklmnpqrsvwxyzabcdefgh", *(name + "'" for name in "ijklmnpqrsvwxyz")]


@dataclass(frozen=True)
class Domain:
    """What an axis may hold. `kind` is dense (0..n-1), int, large, symbol, or open: integers that are computed."""

    kind: str
    values: tuple = ()
    label: str = ""

    @property
    def size(self):
        return len(self.values) or 8

    @property
    def type(self):
        return "symbol" if self.kind == "symbol" else "int"

    @property
    def is_small_integer(self):
        return self.kind in ("dense", "int")


def dense(size):
    return Domain("dense", tuple(range(size)))


def volume(domains):
    return math.prod(domain.size for domain in domains)


@dataclass(frozen=True)
class Tensor:
    name: str
    axes: tuple
    is_relation: bool = False
    is_array: bool = False

    def at(self, *positions):
        return s.Access(self.name, positions, self.is_relation)


class Builder:
    def __init__(self, seed, rng, kind):
        # It starts every name, so that programs can share a source file.
        self.prefix = f"P{seed}"
        self.rng = rng
        self.kind = kind
        # Otherwise reals are multiples of 1/8, which makes sums exact and ties common.
        self.is_smooth = kind in ("gradients", "training")
        self.statements = []
        self.tensors = {}
        self.index_arrays = set()
        # The relations that are written as texts, each with its format.
        self.texts = {}
        is_wide = self.chance(0.1 if self.is_smooth else 0.35)
        self.budget = 1500 if self.is_smooth else 30000 if is_wide else 3000
        sizes = self.some(WIDE_SIZES, 2) + [rng.randint(1, 7)] if is_wide else self.some(range(1, 7), 2)
        self.sparse_sizes = [20, 40, 70, 140] if is_wide else range(3, 10)
        self.largest_array = 5000
        if kind == "large":
            sizes = [*self.some(LARGE_SIZES, 2), rng.randint(1, 19)]
            self.budget, self.largest_array, self.sparse_sizes = 20_000_000, 160_000, [150, 400, 1100]
        self.dense_domains = [dense(size) for size in sizes]
        self.sparse_domains = [self.sparse_domain() for _ in range(rng.randint(1, 2))]

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, choices):
        return self.rng.choice(list(choices))

    def some(self, choices, count):
        return self.rng.sample(list(choices), min(count, len(choices)))

    def real(self, positive=False):
        value = round(self.rng.uniform(-1.5, 1.5), 3) if self.is_smooth else self.rng.randint(-12, 12) / 8
        return abs(value) + 0.125 if positive else value

    def sparse_domain(self):
        size = self.pick(self.sparse_sizes)
        match self.pick(["symbol", "symbol", "int", "int", "large"]):
            case "symbol":
                return Domain("symbol", tuple(self.some(SYMBOLS + [f"N{n}" for n in range(size - 6)], size)))
            case "int":
                return Domain("int", tuple(self.some(range(-size // 2, 2 * size), size)))
        return Domain("large", tuple(self.some(LARGE_INTEGERS, size)))

    def domain(self, dense_share=0.5):
        return self.pick(self.dense_domains if self.chance(dense_share) else self.sparse_domains)

    def small_domain(self, dense_share=1):
        """A dense one always exists."""
        sparse = [domain for domain in self.sparse_domains if domain.size < 10]
        dense = [domain for domain in self.dense_domains if domain.size < 20]
        return self.pick(dense if self.chance(dense_share) or not sparse else sparse)

    def open_domain(self):
        return Domain("open", label=str(self.rng.random()))

    def declare(self, axes, is_relation=False, is_array=False):
        name = f"{self.prefix}{'R' if is_relation else 'T'}{len(self.tensors)}"
        self.tensors[name] = Tensor(name, tuple(axes), is_relation, is_array)
        return self.tensors[name]

    def add(self, left, body, operator="sum", dotted=(), **flags):
        self.statements.append(s.Equation(left, body, operator, dotted, **flags))

    def named(self, scope, indices, body, operator="sum", **flags):
        """An access to a new real tensor with that one equation."""
        left = self.declare(scope.axes(indices)).at(*indices)
        self.add(left, body, operator, **flags)
        return left

    def data(self, tensor, elements, storage):
        shape = tuple(axis.size for axis in tensor.axes) if tensor.is_array else None
        types = tuple(axis.type for axis in tensor.axes)
        self.statements.append(s.Data(tensor.name, types, elements, tensor.is_relation, shape, storage))
        return tensor

    def every_element(self, axes, draw):
        return {key: (draw or self.real)() for key in itertools.product(*(axis.values for axis in axes))}

    def array(self, axes, draw=None):
        files = ["npy", "npy", "given-array", "safetensors"] * bool(axes) + ["grid"] * 2 * (len(axes) == 2)
        storage = self.pick(files + ["inline"] * 5 * (volume(axes) < 40))
        return self.data(self.declare(axes, is_array=True), self.every_element(axes, draw), storage)

    def sparse(self, axes, is_relation, draw=None):
        tensor, kinds = self.declare(axes, is_relation), {axis.kind for axis in axes}
        if axes and not is_relation and "dense" not in kinds and volume(axes) < 50 and self.chance(0.1):
            return self.data(tensor, self.every_element(axes, draw), "safetensors")
        most = min(volume(axes), 3 * max((axis.size for axis in axes), default=1) * self.pick([1, 1, 1, 4]))
        count = self.rng.randint(most // 3 + 1, most) if self.chance(0.98) or not axes else 0
        keys = [tuple(self.pick(axis.values) for axis in axes) for _ in range(count)]
        elements = {key: 1.0 if is_relation else (draw or self.real)() for key in keys}
        files = ["tsv", "given", "csv", "gzip", "reordered", "headless", *["repeated"] * (not is_relation)]
        files += ["tns", *["mtx"] * (len(axes) < 3)] * (kinds == {"dense"})
        return self.data(tensor, elements, self.pick(files * bool(axes) + ["inline"] * 10 * (0 < len(elements) < 25)))

    def recent(self, accepts):
        """One of the last tensors that qualify, or None."""
        found = [tensor for tensor in self.tensors.values() if accepts(tensor)]
        return self.pick(found[-3:]) if found else None

    def relation_on(self, *axes):
        found = self.recent(lambda tensor: tensor.is_relation and tensor.axes == axes)
        return found if found and self.chance(0.6) else self.sparse(axes, True)

    def array_on(self, *axes):
        found = self.recent(lambda tensor: tensor.is_array and tensor.axes == axes)
        return found if found and self.chance(0.6) else self.array(axes)

    def fitting(self, domains):
        """As many of the first as the reference can loop over."""
        domains = list(domains)
        while len(domains) > 1 and volume(domains) > min(self.budget, 2 * self.largest_array):
            domains.pop()
        return domains


class Scope:
    """The indices of a statement, each with its domain."""

    def __init__(self, builder, domains=()):
        self.builder = builder
        self.domains = dict(domains)

    def copy(self):
        return Scope(self.builder, self.domains)

    def on(self, domain):
        return [index for index, other in self.domains.items() if other == domain]

    def axes(self, indices):
        return tuple(self.domains[index] for index in indices)

    def index(self, domain, reuse=0.0):
        if self.on(domain) and self.builder.chance(reuse):
            return self.builder.pick(self.on(domain))
        index = s.Index(INDEX_NAMES[len(self.domains)])
        self.domains[index] = domain
        return index

    def indices(self, domains):
        return [self.index(domain) for domain in domains]

    def access(self, tensor, reuse, constants=0.0):
        """Indices of earlier accesses are preferred to repeating one within this."""
        builder, positions = self.builder, []
        for domain in tensor.axes:
            unused = [index for index in self.on(domain) if index not in positions]
            if domain.values and builder.chance(constants):
                positions.append(builder.pick(domain.values))
            elif unused and builder.chance(reuse):
                positions.append(builder.pick(unused))
            else:
                positions.append(self.index(domain, reuse / 6))
        return tensor.at(*positions)
