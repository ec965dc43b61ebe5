"""The outcome of each seed, kept in a file so that a long run can be stopped and taken up again."""

import hashlib
import json
import sys
from collections import Counter
from pathlib import Path


def fingerprint(tlc):
    """Outcomes add up only if they are of one compiler, and of one program for each seed."""
    paths = [tlc, *sorted(Path(__file__).parent.rglob("*.py"))]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]


class Tally:
    """A line of the file has one batch. Runs of other kinds or modes may share the file."""

    def __init__(self, path, tlc, kind, modes):
        self.path = path
        self.outcomes = {}
        self.heading = {"version": path and fingerprint(tlc), "kind": kind, "modes": modes}
        for line in map(json.loads, path.read_text().splitlines() if path and path.exists() else []):
            if line["version"] != self.heading["version"]:
                sys.exit(f"{path} is of another tlc or another generator: name a new file")
            if line.items() >= self.heading.items():
                self.outcomes |= {int(seed): outcome for seed, outcome in line["outcomes"].items()}

    def add(self, outcomes):
        self.outcomes |= outcomes
        if self.path:
            with self.path.open("a") as file:
                file.write(json.dumps(self.heading | {"outcomes": outcomes}) + "\n")

    def counts(self):
        return Counter(self.outcomes.values())

    def summary(self):
        counts = ", ".join(f"{count} {outcome}" for outcome, count in sorted(self.counts().items()))
        failed = [seed for seed, outcome in sorted(self.outcomes.items()) if outcome == "failed"]
        return f"In {self.heading['modes']}: {counts}" + f"; the seeds that failed are {failed}" * bool(failed)
