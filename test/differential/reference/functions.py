"""Operators, functions and normalisers on plain numbers."""

import math
import operator
import random

from .undecided import Undecided

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "%": operator.mod}
COMPARISONS = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


def sigmoid(x, temperature=1):
    return (1 + math.tanh(x / temperature / 2)) / 2 if temperature else x > 0


def logsumexp(values):
    return max(values) + math.log(sum(math.exp(x - max(values)) for x in values))


KEEPING_ABSENCE = {
    "step": lambda x: x > 0,
    "relu": lambda x: max(x, 0),
    "gelu": lambda x: x * (1 + math.erf(x / math.sqrt(2))) / 2,
    "silu": lambda x: x * sigmoid(x),
    "tanh": math.tanh,
    "sqrt": math.sqrt,
    "abs": abs,
    "sign": lambda x: (x > 0) - (x < 0),
    "sin": math.sin,
    "floor": math.floor,
    "ceil": math.ceil,
    "round": round,
    "dropout": lambda x, share: x,
}
FUNCTIONS = KEEPING_ABSENCE | {
    "sig": sigmoid,
    "softplus": lambda x: logsumexp([0, x]),
    "exp": math.exp,
    "log": math.log,
    "cos": math.cos,
    "atan": math.atan,
    "hypot": math.hypot,
    "pow": math.pow,
    "max": max,
    "min": min,
}
# For each function with jumps, the one nearest to x.
NEAREST_JUMP = {
    "step": lambda x: 0,
    "sign": lambda x: 0,
    "floor": round,
    "ceil": round,
    "round": lambda x: math.floor(x) + 0.5,
}
# These round nothing. How `round` breaks a tie is not specified, so it is left out.
EXACT = {"step", "relu", "abs", "sign", "floor", "ceil", "max", "min", "sum", "argmax", "rank", "concat", "dropout"}

REDUCTIONS = {
    "sum": sum,
    "min": min,
    "max": max,
    "avg": lambda values: sum(values) / len(values),
    "prod": math.prod,
    "logsumexp": logsumexp,
}


def normalise(function, values, group=()):
    """`sample` makes a draw of its own for each `group`, which is not the compiler's."""
    match function:
        case "softmax":
            return [math.exp(x) for x in normalise("logsoftmax", values)]
        case "logsoftmax":
            scale = logsumexp(values)
            return [x - scale for x in values]
        case "lnorm":
            mean = sum(values) / len(values)
            variance = sum((x - mean) ** 2 for x in values) / len(values)
            return [(x - mean) / math.sqrt(variance + 1e-5) for x in values]
        case "normalize":
            return [x / (math.hypot(*values) or 1) for x in values]
        case "argmax":
            return [float(n == values.index(max(values))) for n in range(len(values))]
        case "rank":
            order = sorted(range(len(values)), key=values.__getitem__)
            return [float(order.index(n)) for n in range(len(values))]
        case "sample":
            if min(values) < 0:
                raise Undecided("a negative weight")
            if max(values) == 0:
                return [0.0] * len(values)
            (chosen,) = random.Random(repr(group)).choices(range(len(values)), values)
            return [float(n == chosen) for n in range(len(values))]
    raise ValueError(function)
