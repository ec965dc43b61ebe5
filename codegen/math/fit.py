"""Prints coefficients.h: polynomials of least weighted error, by Remez's exchange. Needs mpmath.

python3 fit.py | clang-format-19 --assume-filename=coefficients.h > coefficients.h
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby

from mpmath import mp, mpf  # type: ignore[import-untyped]

mp.dps = 60
Function = Callable[[mpf], mpf]


@dataclass
class Fit:
    name: str
    meaning: str
    function: Function
    weight: Function  # turns the polynomial's error into the relative error of the result
    low: mpf
    highs: tuple[mpf, mpf]  # for float and for double, as are the terms
    terms: tuple[int, int]


def remez(fit: Fit, high: mpf, terms: int) -> tuple[list[mpf], mpf]:
    size = 60 * terms
    grid = [fit.low + (high - fit.low) * (1 - mp.cospi(mpf(2 * i + 1) / (2 * size))) / 2 for i in range(size)]
    values = [fit.function(x) for x in grid]
    weights = [abs(fit.weight(x)) for x in grid]
    nodes = [int((i + 0.6) * size / (terms + 1)) for i in range(terms + 1)]
    for _ in range(20):
        rows = [[grid[at] ** k for k in range(terms)] + [(-1) ** i / weights[at]] for i, at in enumerate(nodes)]
        coefficients = list(mp.lu_solve(rows, [values[at] for at in nodes]))[:terms]
        errors = [(mp.polyval(coefficients[::-1], x) - y) * w for x, y, w in zip(grid, values, weights, strict=True)]
        runs = groupby(enumerate(errors), key=lambda entry: entry[1] > 0)
        peaks = [max(run, key=lambda entry: abs(entry[1]))[0] for _, run in runs]
        while len(peaks) > terms + 1:
            peaks.pop(0 if abs(errors[peaks[0]]) < abs(errors[peaks[-1]]) else -1)
        if peaks == nodes:
            break
        nodes = peaks
    return coefficients, max(abs(error) for error in errors)


def of_square(function: Function) -> Function:
    return lambda z: function(mp.sqrt(z))


def scaled_tail(u: mpf) -> mpf:
    a = 4 * (1 + u) / (1 - u)
    return mp.ncdf(-a) * mp.exp(a * a / 2) * (a + 4)


def fits() -> list[Fit]:
    half_ln2 = mpf("0.3467")
    log_reach = mpf("0.02944")  # the square of (√2 - 1) / (√2 + 1)
    eighth_turn = mpf("0.8") ** 2  # a little over π/4, since the quadrant of a large angle is found roughly
    atanh = of_square(lambda s: (2 * mp.atanh(s) - 2 * s) / s**3)
    zero, one = mpf(0), mpf(1)
    # fmt: off
    return [
        Fit("exp", "exp(r) = 1 + r P(r) for |r| <= ln(2)/2", lambda r: mp.expm1(r) / r,
            lambda r: r / mp.exp(r), -half_ln2, (half_ln2, half_ln2), (5, 11)),
        Fit("expm1", "exp(r) - 1 = r + r² P(r) for |r| <= ln(2)/2", lambda r: (mp.expm1(r) - r) / r**2,
            lambda r: r**2 / mp.expm1(r), -half_ln2, (half_ln2, half_ln2), (5, 11)),
        Fit("log", "2 atanh(s) = 2s + s³ P(s²) for |s| <= 0.1716", atanh,
            lambda z: z / 2, zero, (log_reach, log_reach), (3, 7)),
        Fit("log1p", "The same for |s| <= 1/3", atanh,
            lambda z: z / 2, zero, (one / 9, one / 9), (4, 10)),
        Fit("preciseLog", "2 atanh(s) = 2s + 2s³/3 + s⁵ P(s²) for |s| <= 0.1716",
            lambda z: (atanh(z) - one * 2 / 3) / z, lambda z: z * z / 2, zero, (log_reach, log_reach), (3, 8)),
        Fit("sin", "sin(r) = r + r³ P(r²) for |r| <= 0.8", of_square(lambda r: (mp.sin(r) - r) / r**3),
            of_square(lambda r: r**3 / mp.sin(r)), zero, (eighth_turn, eighth_turn), (3, 6)),
        Fit("cos", "cos(r) = 1 + r² P(r²) for |r| <= 0.8", of_square(lambda r: (mp.cos(r) - 1) / r**2),
            of_square(lambda r: r**2 / mp.cos(r)), zero, (eighth_turn, eighth_turn), (4, 7)),
        Fit("normalTail", "Φ(-a) = exp(-a²/2) P((a - 4) / (a + 4)) / (a + 4), until it underflows", scaled_tail,
            lambda u: 1 / scaled_tail(u), -one, (one * 11 / 19, one * 35 / 43), (9, 22)),
    ]
    # fmt: on


def main() -> None:
    print("// Written by fit.py. Coefficients start at the constant term.\n#pragma once\n\n#include <span>\n")
    print("namespace tl::codegen::fits {\n")
    print("struct Polynomial {\nstd::span<const double> forFloat;\nstd::span<const double> forDouble;\n};\n")
    for fit in fits():
        results = [remez(fit, high, terms) for high, terms in zip(fit.highs, fit.terms, strict=True)]
        print(f"// {fit.meaning}. Relative errors: {' and '.join(f'{float(error):.1e}' for _, error in results)}.")
        for precision, digits, (coefficients, _) in zip(("Float", "Double"), (9, 17), results, strict=True):
            numbers = ", ".join(f"{float(c):.{digits}g}" for c in coefficients)
            print(f"inline constexpr double {fit.name}{precision}[] = {{{numbers}}};")
        print(f"inline constexpr Polynomial {fit.name}{{{fit.name}Float, {fit.name}Double}};\n")
    print("} // namespace tl::codegen::fits")


if __name__ == "__main__":
    main()
