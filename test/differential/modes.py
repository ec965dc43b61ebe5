"""The ways of running a program that must not change its answers."""

import subprocess
from dataclasses import dataclass

from . import rewrites


@dataclass(frozen=True)
class Mode:
    name: str
    options: tuple = ()
    # If there are any, the program is built, and the executable is run with each.
    thread_counts: tuple = ()
    # The stage to print and run in place of the source.
    stage: str = ""
    is_rewritten: bool = False
    tolerance: float = 1e-6
    # What it changes after the passes, and so does not show in the IR.
    variant: str = ""
    # The one pass that it leaves out, if that is all that it does.
    skips: str = ""


RUN = Mode("run")


def all_modes(tlc, with_gradients):
    listing = subprocess.run([tlc, "passes"], capture_output=True, text=True, check=True).stdout
    passes = [line.split()[0] for line in listing.splitlines() if line.strip()]
    # These programs are too small for most rewrites to pay, so the passes are also told to make all that are valid.
    eager = ("--eager-passes", "--verify-each")
    return [
        RUN,
        Mode("built", thread_counts=(1, 2)),
        Mode("forward", ("--chaining", "forward")),
        Mode("backward", ("--chaining", "backward")),
        Mode("eager", eager, variant="eager"),
        Mode("eager-backward", (*eager, "--chaining", "backward"), variant="eager"),
        Mode("no-passes", ("--passes", "none")),
        Mode("shuffled", rewrites.OPTIONS, is_rewritten=True),
        Mode("emit-ir", stage="ir"),
        *[Mode("emit-grad", stage="grad")] * with_gradients,
        Mode("precision-32", ("--precision", "32"), tolerance=2e-3, variant="32"),
        *(Mode(f"cpu-{cpu}", ("--cpu", cpu), thread_counts=(2,), variant=cpu) for cpu in ("x86-64-v3", "x86-64")),
        *(Mode(f"skip-{name}", ("--skip-pass", name), skips=name) for name in passes),
    ]
