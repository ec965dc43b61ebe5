"""Runs generated programs through tlc in every mode, and compares the answers with the reference evaluator's."""

import argparse
import os
import re
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import modes, reference
from .forms import Forms
from .generator import generate, generate_large
from .runner import Runner, sources
from .shrink import shrink
from .tally import Tally

KINDS = {
    "gradients": "compare grad() with finite differences",
    "training": "compare a few steps of training with the same steps by finite differences",
    "large": "sizes beyond the reference: compare the modes with each other",
}


def parse_options():
    parser = argparse.ArgumentParser(prog="python3 -m differential", description=__doc__)
    parser.add_argument("tlc", type=lambda path: Path(path).resolve())
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--count", type=int, default=1)
    kinds = parser.add_mutually_exclusive_group()
    for kind, purpose in KINDS.items():
        kinds.add_argument(f"--{kind}", dest="kind", action="store_const", const=kind, default="plain", help=purpose)
    parser.add_argument("--modes", default="", metavar="REGEX", help="only the modes that match")
    parser.add_argument("--batch", type=int, default=20, help="how many programs share a source file and a process")
    parser.add_argument("--shrink", type=float, default=20, metavar="SECONDS", help="the time for each failure")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where to write failing programs and their data")
    parser.add_argument("--tally", type=Path, metavar="FILE", help="record each outcome there, and skip those it has")
    parser.add_argument("--print", action="store_true", help="show the programs, and run nothing")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    return parser.parse_args()


@dataclass(eq=False)
class Case:
    """A part of a seed's program that shares no tensor with the rest."""

    seed: int
    program: list
    answers: list


def joined(cases):
    return [item for case in cases for item in case.program], [answer for case in cases for answer in case.answers]


def cases_of(options, seed):
    parts = [(generate_large(seed), [])] if options.kind == "large" else generate(seed, options.kind)
    return [Case(seed, *part) for part in parts]


def show(options, heading, seed, program, mode):
    print(heading, *sources(program, mode).values(), sep="\n", flush=True)
    if options.keep:
        (options.keep / str(seed)).mkdir(parents=True, exist_ok=True)
        Runner(options.tlc, options.keep / str(seed)).write(program, mode)


def right_answers(options, runner, program):
    if options.kind == "large":
        return runner.baseline(program, modes.RUN)
    answers = reference.answers(program, reference.evaluate(program))
    if any(None in table.values() for table in answers):
        runner.check(program, answers, modes.RUN)
    return answers


def failures(check, cases):
    """The smallest runs of cases that fail by themselves."""
    if not cases or not (failure := check(*joined(cases))):
        return []
    half = len(cases) // 2
    return (half and failures(check, cases[:half]) + failures(check, cases[half:])) or [(cases, failure)]


def try_cases(options, chosen, cases, runner):
    """Reports the first mode in which each case fails, and gives the seeds of those."""
    failed, forms = set(), Forms(runner, chosen)
    for mode in chosen:
        check = partial(runner.check, mode=mode)
        for failing, failure in failures(check, forms.new_in(mode, cases)):
            cases = [case for case in cases if case not in failing]
            answer = partial(right_answers, options, runner)
            program, failure = shrink(joined(failing)[0], failure, answer, check, options.shrink)
            seeds = sorted({case.seed for case in failing})
            heading = f"FAIL seed {', '.join(map(str, seeds))}, mode {mode.name}: {failure.kind}\n{failure.detail}"
            show(options, heading, seeds[0], program, mode)
            failed.update(seeds)
    return failed


def try_seeds(options, chosen, seeds):
    with tempfile.TemporaryDirectory() as path:
        runner, cases = Runner(options.tlc, Path(path)), []
        for case in (case for seed in seeds for case in cases_of(options, seed)):
            with suppress(reference.Undecided):
                case.answers = case.answers or right_answers(options, runner, case.program)
                cases.append(case)
        failed = try_cases(options, chosen, cases, runner)
    outcomes = dict.fromkeys(seeds, "skipped") | {case.seed: "agreed" for case in cases}
    return outcomes | dict.fromkeys(failed, "failed")


def chosen_modes(options):
    every = modes.all_modes(options.tlc, options.kind in ("gradients", "training"))
    if options.kind == "large":
        # Nothing has checked that rounding to 32 bits leaves these programs' answers alone.
        every = [mode for mode in every if mode.name != "precision-32"]
    return [mode for mode in every if re.search(options.modes, mode.name)]


def main():
    options = parse_options()
    seeds = range(options.seed, options.seed + options.count)
    if options.print:
        for seed in seeds:
            show(options, f"// seed {seed}", seed, joined(cases_of(options, seed))[0], modes.RUN)
        return 0
    if not (chosen := chosen_modes(options)):
        sys.exit(f"no mode matches {options.modes}")
    named = f"the modes that match {options.modes}" if options.modes else f"all {len(chosen)} modes"
    tally = Tally(options.tally, options.tlc, options.kind, named)
    seeds = [seed for seed in seeds if seed not in tally.outcomes]
    # A source file trains at most once.
    size = 1 if options.kind in ("training", "large") else options.batch
    pool = ProcessPoolExecutor(options.jobs)
    try:
        batches = [pool.submit(try_seeds, options, chosen, seeds[n : n + size]) for n in range(0, len(seeds), size)]
        for batch in as_completed(batches):
            tally.add(batch.result())
            if options.tally:
                print(tally.summary(), file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)
    print(tally.summary())
    return 1 if tally.counts()["failed"] or not tally.counts()["agreed"] else 0


if __name__ == "__main__":
    sys.exit(main())
