#!/usr/bin/env python3
"""Times reading and writing files, and programs of inline facts, at one size and at ten times that."""

import argparse
import random
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import BENCH, Run, print_heading, print_row, run_often, run_once

COUNT = "Count = T(x, y)\nCount?\n"
# A file's name, its first line, each row from two random numbers and the row's own, and the program that reads it.
TABLES: dict[str, tuple[str, str, Callable[[int, int, int], str], str]] = {
    "Read numerals": ("t.tsv", "", lambda x, y, _: f"{x}\t{y}\n", f'T(x, y) = "t.tsv"\n{COUNT}'),
    "Read names": ("t.tsv", "", lambda x, y, _: f"user_{x}\titem/{y}\n", f'T(x, y) = "t.tsv"\n{COUNT}'),
    "Read quoted CSV": (
        "t.csv",
        "x,y,T\n",
        lambda x, y, row: f'"user {row // 4}","item {x // 4 * 4 + row % 4}",0.{y}\n',
        'T[x, y] = rows("t.csv")\nCount = T[x, y]\nCount?\n',
    ),
}


def built_and_run(tlc: Path, folder: Path, source: str) -> Run:
    (folder / "p.tl").write_text(source)
    run_once([tlc, "build", "p.tl", "-o", "p"], folder)
    # On a virtual machine, memory that has not been used lately costs as much again as the run.
    run_once([folder / "p"], folder)
    return run_often([folder / "p"], folder)


def measure(tlc: Path, folder: Path, name: str, rows: int) -> tuple[Run, Path]:
    """The run, and the file that it reads or writes."""
    draw = random.Random(0).random
    pairs = ((int(draw() * rows / 4), int(draw() * rows / 4), row) for row in range(rows))
    if name == "Inline facts":
        (folder / "p.tl").write_text("".join(f"T(N{x}, N{y}).\n" for x, y, _ in pairs) + COUNT)
        return run_often([tlc, "run", "p.tl"], folder), folder / "p.tl"
    if name == "Write integers":
        source = f'A(x: {rows // 1000}) = x >= 0\nB(y: 1000) = y >= 0\nT(x, y) :- A(x), B(y).\n"out.tsv" = T\n'
        return built_and_run(tlc, folder, source), folder / "out.tsv"
    file_name, header, spell, source = TABLES[name]
    with (folder / file_name).open("w") as file:
        file.write(header)
        file.writelines(spell(*pair) for pair in pairs)
    return built_and_run(tlc, folder, source), folder / file_name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", nargs="?", default="", help="only the workloads whose names start so")
    parser.add_argument("--tlc", type=lambda path: Path(path).absolute(), default=BENCH.parent / "build/bin/tlc")
    given = parser.parse_args()
    print_heading("Workload", "Rows", "File, MB", "Time, s", "MB/s", "Memory, MB")
    for name in [name for name in [*TABLES, "Write integers", "Inline facts"] if name.startswith(given.start)]:
        for rows in (10_000, 100_000) if name == "Inline facts" else (1_000_000, 10_000_000):
            with tempfile.TemporaryDirectory() as folder:
                run, file = measure(given.tlc, Path(folder), name, rows)
                size = file.stat().st_size / 1e6
            print_row(name, f"{rows:,}", size, run.seconds, size / run.seconds, run.megabytes)


if __name__ == "__main__":
    main()
