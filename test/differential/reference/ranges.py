"""Ranges: which axes and indices share one, and its size where an array or a declaration gives it."""

import itertools
import math
from functools import cache

from .. import syntax as s
from .expressions import compute_position
from .undecided import Undecided, blaming


def is_step(index):
    return index.name.split("@")[0] in s.STEP_NAMES


def slots(tree):
    """Each axis that is accessed, as (tensor, number), with what stands there."""
    return [((item.name, n), at) for item in s.find(tree, s.Access) for n, at in enumerate(item.positions)]


class Ranges:
    """Indices have names that are unique in the program. `declared` gives the sizes that are written."""

    def __init__(self, data, equations, declared, stepped_axes):
        self.parent = {}
        self.stepped_axes = stepped_axes
        self.slots = [slot for equation in equations for slot in slots(equation) if slot[0] not in stepped_axes]
        # Indices that stay within their range even where tensors are present outside it.
        self.confined = set(declared) | {index for e in equations for index in s.free(e.left) if is_step(index)}
        own = {equation: self.own_indices(equation) for equation in equations}
        for equation in equations:
            for axis, at in slots(equation):
                is_left = axis[0] == equation.name and at in equation.left.positions
                is_plain = isinstance(at, s.Index) and (is_left or at not in own[equation])
                if is_plain and not equation.left.is_relation and axis not in stepped_axes:
                    self.parent[self.root(axis)] = self.root(at)
        self.sizes = {}
        for array in data:
            for n, size in enumerate(array.shape or ()):
                self.fix((array.name, n), size)
        for index, size in declared.items():
            self.fix(index, size)
        for equation in equations:
            with blaming(equation.name):
                self.derive_sizes(equation, own[equation])
        self.size = cache(self.size)
        # The language does not say what range an axis has that arithmetic on the left, or `soft`, writes to.
        self.unspecified = {
            self.root((equation.name, n))
            for equation in equations
            for n, at in enumerate(equation.left.positions)
            if not equation.left.is_relation
            if not isinstance(at, s.Index) or getattr(equation.body, "function", "") == "soft"
        }

    def own_indices(self, equation):
        inside = {
            index
            for access in s.find(equation.body, s.Access)
            for at in access.positions
            if isinstance(at, s.Arithmetic) and not access.is_relation
            for index in s.free(at)
        }
        return [index for index in s.free(equation.left) if index in inside and index not in self.confined]

    def derive_sizes(self, equation, own):
        for axis, at in slots(equation.body):
            if isinstance(at, s.Slice):
                self.fix(at.index, len(range(self.known_size(axis))[slice(*at.bounds)]))
        if isinstance(equation.body, s.Call) and equation.body.function == "concat":
            merged = [index for index in s.free(equation.body) if index not in equation.left.positions]
            self.fix(equation.left.positions[-1], math.prod(map(self.known_size, merged)))
        for index in own:
            uses = [(axis, at) for axis, at in slots(equation.body) if index in s.free(at)]
            self.fix(index, next(n for n in itertools.count() if not all(self.fits(*use, index, n) for use in uses)))
            self.confined.add(index)

    def fits(self, axis, at, index, value):
        others = [other for other in s.free(at) if other != index]
        for values in itertools.product(*(range(self.known_size(other)) for other in others)):
            scope = {other.name: v for other, v in zip([index, *others], [value, *values], strict=True)}
            if not 0 <= compute_position(at, scope) < self.known_size(axis):
                return False
        return True

    def root(self, member):
        while self.parent.get(member, member) != member:
            member = self.parent[member]
        return member

    def fix(self, member, size):
        if size == 0 or self.sizes.setdefault(self.root(member), size) != size:
            raise Undecided("sizes that disagree")

    def size(self, member):
        """An index of a rule is tied to nothing, but takes its values from an array on which it stands."""
        places = [member] + [axis for axis, at in self.slots if at == member]
        return next((self.sizes[root] for root in map(self.root, places) if root in self.sizes), None)

    def known_size(self, member):
        if size := self.size(member):
            return size
        raise Undecided("no size")

    def values(self, index, tables):
        if size := self.size(index):
            return set(range(size))
        root = self.root(index)
        axes = {axis for axis, _ in self.slots if self.root(axis) == root}
        values = {key[n] for name, n in axes for key in tables.get(name, ())}
        if not values or root in self.unspecified:
            raise Undecided("no range")
        return values
