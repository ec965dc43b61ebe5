"""Another way of writing a program, which cannot change its answers."""

import random
import re
import zlib
from dataclasses import replace

from . import printer
from . import syntax as s

# The rewritten program defines this scalar wrongly.
OPTIONS = ("--set", "Two=2")
SPELLINGS = [
    (r"^(\w+\[[^=]*\]) =", r"\1 +="),
    (r"^(\w+\[[^=]*)\bt \+", r"\1*t +"),
    (r"(:- |, )!(?=[A-Z].*\.$)", r"\1not "),
    (r" :- ", " <- "),
    (r" <- ", " ← "),
    (r"\bstep\(", "H("),
    (r"\bsig\(", "sigmoid("),
    (r" - ", " − "),
    (r" \* ", " ∗ "),
    (r"'", "′"),
    (r" \+ ", " + // more\n  "),
    (r" / ", " /* over */\n  / "),
]


def changed(tree):
    match tree:
        case s.Product(factors):
            return s.Product(tuple(random.Random(len(factors)).sample(factors[::-1], len(factors))))
        case s.Sum(terms):
            return s.Sum(terms[::-1])
        case s.Equation(_, body, "rule"):
            return replace(tree, body=s.product(body, *s.factors(body)[:1]))
        case s.Declared(_, int(size)):
            return replace(tree, what=s.Access(f"Size{size}", ()))
        case s.Arithmetic(_, _, 2):
            return replace(tree, right=s.Access("Two", ()))
    return tree


def spelled(statement):
    """No symbol or pattern that the generator writes has any of these spellings in it."""
    text = printer.statement(statement)
    rng = random.Random(text)
    for old, new in SPELLINGS if isinstance(statement, s.Equation) else ():
        text = re.sub(old, new, text) if rng.random() < 0.5 else text
    return text


def sources(program):
    """By the name of each file. About half goes in a second, which is included twice."""
    sizes = {declared.what for item in program for declared in s.find(item, s.Declared) if type(declared.what) is int}
    definitions = [s.rewrite(item, changed) for item in program if not isinstance(item, s.Query)]
    texts = [*printer.externs(program), *map(spelled, definitions), *(f"Size{n} = {n}" for n in sizes)]
    # A statement's place follows from its own text, so a fault stays when others are cut away.
    places = sorted((zlib.crc32(text.encode()), text) for text in texts)
    own, included = ([text for place, text in places if place % 2 == half] for half in (0, 1))
    queries, include = map(printer.statement, s.of_kind(program, s.Query)), 'include "part.tl"'
    return {
        "program.tl": printer.lines([*queries, include, "Two = 7", *own, include]),
        "part.tl": printer.lines(included),
    }
