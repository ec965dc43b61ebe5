"""Numeric programs, timed in the steady state and to their first result, beside PyTorch and JAX."""

import re
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

from measure import (
    BENCH,
    Command,
    Failed,
    Settings,
    compute_microseconds,
    has_module,
    print_heading,
    print_mean,
    print_row,
    run_often,
    run_once,
)


@dataclass(frozen=True)
class Workload:
    name: str
    program: str
    # The peers' case that defines the inputs, then the others that may be faster.
    cases: tuple[str, ...]
    options: tuple[str, ...] = ()
    peer_environment: tuple[str, ...] = ()
    # If not, the program is built without its data, and meets the sizes when it runs.
    sees_data: bool = True
    peers: tuple[str, ...] = ("eager", "compile", "jax")


@dataclass(frozen=True)
class PeerTimes:
    best: str
    microseconds: float
    # Of whichever peer needs least, with Python and its libraries.
    megabytes: float
    # Of whichever peer has its first result soonest, from starting Python, less making the inputs.
    first_seconds: float


PEER_CASES = {"attention": ("attn_einsum", "attn_fused"), "rule_train": ("rule_train", "rule_train_hoisted")}
WIDE = ("--precision", "64"), ("JAX_ENABLE_X64=1",)
PEERS_ON_AVX2 = (
    "ATEN_CPU_CAPABILITY=avx2",
    "MKL_ENABLE_INSTRUCTIONS=AVX2",
    "ONEDNN_MAX_CPU_ISA=AVX2",
    "XLA_FLAGS=--xla_cpu_max_isa=AVX2",
)
AVX2 = ("--cpu", "x86-64-v3"), PEERS_ON_AVX2
VARIANTS = [
    Workload("gemm_prime", "numeric/gemm1024.tl", ("gemm_prime",)),
    Workload("mlp_prime", "numeric/mlp_train.tl", ("mlp_prime",)),
    Workload("attention_unsized", "numeric/attention.tl", ("attention_odd",), sees_data=False),
    Workload("mlp_unsized", "numeric/mlp_train.tl", ("mlp_train",), sees_data=False),
    Workload("gemm_64bit", "numeric/gemm1024.tl", ("gemm_64bit",), *WIDE),
    Workload("rnn_64bit", "numeric/rnn_grad.tl", ("rnn_64bit",), *WIDE),
    # JAX's matrix product cannot be held to AVX2.
    Workload("gemm_avx2", "numeric/gemm1024.tl", ("gemm1024",), *AVX2, peers=("eager", "compile")),
    Workload("mlp_avx2", "numeric/mlp_train.tl", ("mlp_train",), *AVX2),
]
# Rounding sends two long trainings apart, so the loss is compared after a short one.
CHECKED_STEPS = 20


def workloads_in(folder: str) -> list[Workload]:
    names = sorted(path.stem for path in (BENCH / folder).glob("*.tl"))
    return [Workload(name, f"{folder}/{name}.tl", PEER_CASES.get(name, (name,))) for name in names]


def time_peers(settings: Settings, workload: Workload) -> PeerTimes | None:
    """The least median time, and whose it is. A peer that is not installed gives no time."""
    environment = [f"PYTHONPATH={settings.shared}/bench/numeric", "PYTHONDONTWRITEBYTECODE=1"]
    environment += workload.peer_environment
    script: Command = ["env", *environment, settings.peer_python, BENCH / "numeric_twins.py"]
    times = []
    for peer in workload.peers:
        run = run_once([*script, f"^({'|'.join(workload.cases)})/{peer}/"])
        for median, start, call in re.findall(r"^\w+\t\w+\t\S+\t([0-9.]+)\t\S+\t(\S+)\t(\S+)\t", run.output, re.M):
            times.append(PeerTimes(peer, float(median), run.megabytes, float(start) + float(call)))
    if not times:
        return None
    return replace(
        min(times, key=lambda each: each.microseconds),
        megabytes=min(each.megabytes for each in times),
        first_seconds=min(each.first_seconds for each in times),
    )


def compare(settings: Settings, workload: Workload, scratch: Path) -> float | None:
    """Prints a row, and returns the ratio to the best peer if one ran."""
    definition = settings.shared / "bench/numeric/peers.py"
    peer: Command = [settings.peer_python, BENCH / "numeric_peer.py", definition, workload.cases[0]]
    program: Command = [BENCH / workload.program, *workload.options]
    build: Command = [settings.tlc, "build", *program, *(["-F", "."] if workload.sees_data else []), "-o", "program"]
    threads = ["-j", str(settings.threads)]
    execute: Command = [scratch / "program", *threads, "--format", "json"]
    steps = re.search(r"^Steps = (\d+)", (BENCH / workload.program).read_text(), re.M)
    run_once([*peer, "inputs"], scratch)

    is_checked = has_module(settings.peer_python, "torch")
    if is_checked:
        run_once([*build, "--set", f"Steps={CHECKED_STEPS}"] if steps else build, scratch)
        (scratch / "result.json").write_text(run_once(execute, scratch).output)
        run_once([*peer, "check", str(CHECKED_STEPS if steps else 0)], scratch)

    run_once(build, scratch)
    once = compute_microseconds(run_once([*execute, "--repeat", "3"], scratch))
    ours = run_once([*execute, "--repeat", str(max(5, min(int(1e6 / once), 100_000)))], scratch)
    microseconds = compute_microseconds(ours) / (int(steps[1]) if steps else 1)
    first_step: Command = [settings.tlc, "run", *program, *threads, "-F", ".", "--set", "Steps=1"]
    first = run_often(first_step, scratch).seconds * 1e3 if steps else None
    peers = time_peers(settings, workload) if settings.with_peers else None
    row: list[str | float | None] = [workload.name, microseconds, ours.megabytes]
    row += [peers.best, peers.microseconds, peers.microseconds / microseconds, peers.megabytes] if peers else [None] * 4
    row += [first, peers.first_seconds * 1e3 if peers and first else None]
    print_row(*row, "agrees" if is_checked else "not checked")
    return peers.microseconds / microseconds if peers else None


def run_group(settings: Settings, title: str, workloads: list[Workload]) -> list[str]:
    if not has_module(settings.peer_python, "numpy"):
        print(f"\nSkipped the {title} workloads: their inputs need NumPy, which {settings.peer_python} lacks")
        return []
    steady = "tlc, µs", "MB", "Best peer", "µs", "÷ tlc", "Least MB"
    print_heading(title.title(), *steady, "First, ms", "Peer, ms", "Result")
    failures, ratios = [], []
    for workload in workloads:
        with tempfile.TemporaryDirectory() as scratch:
            try:
                ratios.append(compare(settings, workload, Path(scratch)))
            except Failed as failure:
                failures.append(f"{workload.name}: {failure}")
    print_mean("Best peer", [ratio for ratio in ratios if ratio])
    return failures


def run(settings: Settings, pattern: str) -> list[str]:
    """Returns what failed."""
    failures = []
    for title, workloads in ("numeric", workloads_in("numeric")), ("further", VARIANTS + workloads_in("further")):
        if chosen := [workload for workload in workloads if re.search(pattern, f"{title}/{workload.name}")]:
            failures += run_group(settings, title, chosen)
    return failures
