"""Tells whether a mode makes anything of a program that has not been run yet. Nearly all the time goes to LLVM."""

import itertools
import re
from collections import defaultdict

from .modes import RUN
from .runner import Failure

# The generator's names, which the names of what the compiler derives from them contain.
GENERATED = re.compile(r"P\d+[TR]\d+")
# The other names, of ranges mostly, whose numbers depend on all that is in the source file.
NAME = re.compile(r'(?<!")\b(?!\w*P\d+[TR]\d)[A-Z]\w*')
# A line, with the indented ones under it.
BLOCK = re.compile(r"^\S.*(?:\n .*)*", re.MULTILINE)
# What a plan says of a kernel's place and cost.
REMARK = re.compile(r" \((?:line \d+|about).*\)$", re.MULTILINE)


def by_program(text, programs):
    """What a printed stage says of each. Other names go by numbers, in the order of their use."""
    owners = {item.name: n for n, program in enumerate(programs) for item in program}
    blocks, shared, texts = [[] for _ in programs], defaultdict(list), []
    for block in BLOCK.findall(REMARK.sub("", text)):
        named = {owners.get(name) for name in GENERATED.findall(block)} - {None}
        for n in named:
            blocks[n].append(block)
        if not named and (name := NAME.search(block)):
            shared[name[0]].append(block)
    for own in blocks:
        numbers = {}

        def numbered(name, own=own, numbers=numbers):
            if name[0] not in numbers:
                numbers[name[0]] = f"#{len(numbers)}"
                own.extend(shared[name[0]])
            return numbers[name[0]]

        texts.append("\n".join(NAME.sub(numbered, block) for block in own))
    return texts


def changed_by(runner, program, passes):
    """For each pass, the generator's names in the lines that it changes. The first is held to change all."""
    runner.write(program, RUN)
    options = [word for name in passes for word in ("--print-after", name)]
    _, *dumps = runner.call(runner.tlc, "emit", "ir", "program.tl", *options).stderr.split("// after ")
    states, changed = [("", set()), *((dump.split()[0], set(dump.splitlines())) for dump in dumps)], defaultdict(set)
    for (_, before), (name, after) in itertools.pairwise(states):
        changed[name].update(GENERATED.findall("".join(before ^ after)))
    return changed


def forms(runner, programs, mode):
    """For each program, a value that is equal in two modes only if they run the same code."""
    runner.write([item for program in programs for item in program], mode)
    if mode.thread_counts:
        # The processor shows in the generated code only through the plan, and in how a vector's last lanes are done.
        plans = by_program(runner.emit("plan", mode), programs)
        return [("built", plan, mode.variant * ("lanes" in plan)) for plan in plans]
    return [("run", text, mode.variant) for text in by_program(runner.emit("ir", mode), programs)]


class Forms:
    """The forms in which each case has been run."""

    def __init__(self, runner, modes):
        self.runner = runner
        self.modes = modes
        self.seen = set()
        self.changed = None

    def affected_by(self, skipped, cases):
        """Leaving out a pass that changes nothing gives the plain run, which spares printing the form."""
        if self.changed is None:
            passes = [mode.skips for mode in self.modes if mode.skips]
            self.changed = changed_by(self.runner, [item for case in cases for item in case.program], passes)
        return [case for case in cases if any(item.name in self.changed[skipped] for item in case.program)]

    def new_in(self, mode, cases):
        # A fault in reading or printing a program could hide from its form, so the modes that test those run all.
        if mode.stage or mode.is_rewritten or len(self.modes) == 1:
            return cases
        try:
            some = self.affected_by(mode.skips, cases) if cases and mode.skips and RUN in self.modes else cases
            made = forms(self.runner, [case.program for case in some], mode) if some else []
        except Failure:
            return cases  # running them will show the fault
        new = [pair for pair in zip(some, made, strict=True) if pair not in self.seen]
        self.seen.update(new)
        return [case for case, _ in new]
