"""Runs tlc on a program in one mode, and compares what it gives with the right answers."""

import json
import math
import os
import subprocess
from contextlib import suppress
from dataclasses import dataclass

from . import formats, printer, reference, rewrites
from . import syntax as s

TIME_LIMIT = 600
BASELINE_TIME_LIMIT = 3
# LLVM spends a seventh of its time in malloc; with these, glibc keeps what is freed at hand.
ENVIRONMENT = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=4000:glibc.malloc.top_pad=16777216"} | dict(os.environ)


@dataclass
class Failure(Exception):
    """A smaller program shows the same fault if it has the same `kind`."""

    kind: str
    detail: str


def finished(process, seconds):
    """Waits a second at a time, so that the time for which a long run was suspended does not count."""
    for _ in range(seconds):
        with suppress(subprocess.TimeoutExpired):
            output, errors = process.communicate(timeout=1)
            return subprocess.CompletedProcess(process.args, process.returncode, output, errors)
    process.kill()
    raise Failure("timeout", f"no answer in {seconds} s")


def sources(program, mode):
    return rewrites.sources(program) if mode.is_rewritten else {"program.tl": printer.source(program)}


def elements(printed):
    keys = list(map(tuple, printed["indices"]))
    return list(zip(keys, printed.get("values", [1] * len(keys)), strict=True))


def compare(query, wanted, pairs, tolerance):
    """A value that the reference does not know is taken from the first run, so that the others must agree with it."""
    name, got = query.access.name, {key: float(value) for key, value in pairs}
    if len(got) != len(pairs):
        raise Failure("repeated element", f"{name} is {pairs}")
    if query.file.endswith(".safetensors"):
        # It holds an absent element as 0.
        got = {key: value for key, value in got.items() if value or key in wanted}
    for key in sorted(wanted.keys() ^ got.keys(), key=repr):
        kind = "missing" if key in wanted else "extra"
        raise Failure(f"{kind} element", f"{name}{list(key)} is {got.get(key)}, not {wanted.get(key)}")
    scale = 1 + max((abs(value) for value in wanted.values() if value is not None), default=0)
    for key, value in wanted.items():
        if not abs(got[key] - (got[key] if value is None else value)) <= tolerance * scale:
            raise Failure("wrong value", f"{name}{list(key)} is {got[key]}, not {value}")
    wanted |= {key: got[key] for key, value in wanted.items() if value is None}


class Runner:
    """It works in one folder, where data that has not changed is not written again."""

    def __init__(self, tlc, folder):
        self.tlc = tlc
        self.folder = folder
        self.stored = {}

    def write(self, program, mode):
        for data in s.of_kind(program, s.Data):
            if data.storage != "inline" and self.stored.get(data.name) is not data:
                (self.folder / formats.file_name(data)).write_bytes(formats.INPUTS[data.storage].encode(data))
                self.stored[data.name] = data
        for name, text in sources(program, mode).items():
            (self.folder / name).write_text(text, encoding="utf-8")

    def call(self, *command, seconds=TIME_LIMIT):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
        with subprocess.Popen(command, cwd=self.folder, env=ENVIRONMENT, **streams) as process:
            result = finished(process, seconds)
        if result.returncode:
            words = result.stderr.partition("error:")[2].partition("\n")[0].split()
            words = [word for word in words if word.isalpha() and len(word) > 1]
            raise Failure(f"status {result.returncode}: {' '.join(words[:6])}", result.stderr[:1500])
        return result

    def emit(self, stage, mode):
        """Of the program that was last written."""
        return self.call(self.tlc, "emit", stage, "program.tl", *mode.options).stdout

    def results(self, program, *command, seconds=TIME_LIMIT):
        """The elements that the command prints or writes for each query."""
        queries, found = s.of_kind(program, s.Query), []
        command = (*command, *formats.bindings(s.of_kind(program, s.Data)), "--format", "json")
        printed = list(map(json.loads, self.call(*command, seconds=seconds).stdout.splitlines()))
        names = [answer["name"] for answer in printed]
        if names != [query.access.name for query in queries if not query.file]:
            raise Failure("other answers", f"these were printed: {names}")
        for query in queries:
            if query.file:
                found.append(formats.read_output(self.folder / query.file, query.access))
                (self.folder / query.file).unlink()
            else:
                found.append(elements(printed.pop(0)))
        return found

    def runs(self, program, mode):
        self.write(program, mode)
        if mode.stage:
            text = self.emit(mode.stage, mode)
            (self.folder / "program.tl").write_text(text, encoding="utf-8")
            # The passes drop an input that nothing needs.
            program = [item for item in program if not isinstance(item, s.Data) or f'"{item.name}"' in text]
        if not mode.thread_counts:
            return [self.results(program, self.tlc, "run", "program.tl", *mode.options)]
        self.call(self.tlc, "build", "program.tl", "-o", "program", *mode.options)
        return [self.results(program, "./program", "-j", str(count)) for count in mode.thread_counts]

    def check(self, program, answers, mode):
        """The first way in which the compiler differs from the answers, or None."""
        tolerance = mode.tolerance * (10 if s.of_kind(program, s.Gradient | s.Training) else 1)
        try:
            for run in self.runs(program, mode):
                for query, wanted, pairs in zip(s.of_kind(program, s.Query), answers, run, strict=True):
                    compare(query, wanted, pairs, tolerance)
        except Failure as failure:
            return failure
        return None

    def baseline(self, program, mode):
        """For a program that is beyond the reference: what one thread makes of it."""
        self.write(program, mode)
        try:
            found = self.results(program, self.tlc, "run", "program.tl", "-j", "1", seconds=BASELINE_TIME_LIMIT)
        except Failure as failure:
            if failure.kind.startswith(("status 1:", "timeout")):
                raise reference.Undecided("refused, or too slow") from None
            return [{} for _ in s.of_kind(program, s.Query)]  # a crash, which the first mode then reports
        answers = [{key: float(value) for key, value in pairs} for pairs in found]
        if not all(math.isfinite(value) for table in answers for value in table.values()):
            raise reference.Undecided("a value that is not finite")
        return answers
