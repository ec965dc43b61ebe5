"""Checks `tlc why`, step by step, on generated programs: check_proofs.py FOLDER [FIRST_SEED COUNT]

An atom is a tuple of its relation and its positions. The heights of the lowest proofs come from naive evaluation.
"""

import itertools
import random
import re
import subprocess
import sys
from pathlib import Path

VALUES = ["A", "B", "C", "D", "E", "F"]
ARITIES = {"Edge": 2, "Mark": 1, "P": 2, "Q": 2, "R": 1}
LINE = re.compile(r"([│├└─ ]*)(.*?)(?:  // (.*))?")


def text_of(atom):
    return f"{atom[1]} != {atom[2]}" if atom[0] == "!=" else f"{atom[0]}({', '.join(atom[1:])})"


def atom_in(text):
    names = re.findall(r"!?\w+", text)
    return ("!=", *names) if " != " in text else tuple(names)


def random_rule(draw, relation):
    body = [
        (name, *draw.sample("xyz", ARITIES[name])) for name in draw.choices([*ARITIES, "Edge"], k=draw.randint(1, 3))
    ]
    body = list(dict.fromkeys(body))
    indices = sorted({index for atom in body for index in atom[1:]})
    extra = [("!Mark", draw.choice(indices)), ("!=", indices[0], indices[-1])][: len(indices)]
    return (relation, *draw.choices([*indices * 3, "A"], k=ARITIES[relation])), body + draw.sample(
        extra, draw.randint(0, 1)
    )


def filled(atom, values):
    return (atom[0], *(values.get(position, position) for position in atom[1:]))


def holds(atom, model):
    if atom[0] == "!=":
        return atom[1] != atom[2]
    return (atom[0][1:], *atom[1:]) not in model if atom[0].startswith("!") else atom in model


def instances(rule):
    for values in itertools.product(VALUES, repeat=3):
        named = dict(zip("xyz", values, strict=True))
        yield filled(rule[0], named), [filled(atom, named) for atom in rule[1]]


class Program:
    def __init__(self, draw, folder):
        self.rules = [(("P", "x", "y"), [("Edge", "x", "y")]), (("Q", "x", "z"), [("P", "x", "y"), ("Edge", "y", "z")])]
        self.rules += [(("P", "x", "z"), [("Q", "x", "y"), (draw.choice(["Edge", "P"]), "y", "z")])]
        self.rules += [random_rule(draw, relation) for relation in "PQRR"]
        edges = {*itertools.pairwise(VALUES), tuple(draw.sample(VALUES, 2))}
        stated = [("Mark", value) for value in draw.sample(VALUES, 2)] + [("Q", *draw.sample(VALUES, 2))]
        lines = [f"{text_of(head)} :- {', '.join(map(text_of, body))}." for head, body in self.rules]
        self.sources = {("Edge", *edge): f"fact at edges.facts:{1 + at}" for at, edge in enumerate(sorted(edges))}
        self.sources |= {fact: f"fact at p.tl:{len(lines) + 1 + at}" for at, fact in enumerate(stated)}
        self.text = "\n".join([*lines, *map(text_of, stated), 'Edge(x, y) = "edges.facts"\n']).replace(", A", ', "A"')
        self.text = self.text.replace("(A", '("A"')
        (folder / "p.tl").write_text(self.text)
        (folder / "edges.facts").write_text("".join(f"{x}\t{y}\n" for x, y in sorted(edges)))
        self.heights = dict.fromkeys(self.sources, 0)
        ground = [instance for rule in self.rules for instance in instances(rule)]
        for height in itertools.count(1):
            new = {
                head for head, body in ground if all(holds(atom, self.heights) for atom in body)
            } - self.heights.keys()
            if not new:
                break
            self.heights |= dict.fromkeys(new, height)

    def rule_at(self, reason):
        return self.rules[int(reason.removeprefix("rule at p.tl:")) - 1]

    def check_proof(self, tree, proved):
        """Gives its height."""
        text, reason, parts = tree
        atom = atom_in(text)
        assert holds(atom, self.heights), text
        if reason is None or reason.startswith("fact"):
            assert not parts and reason == self.sources.get(atom) and (reason or atom not in self.heights), text
            return 0
        if reason != "proved above":
            assert atom not in proved, text
            assert (atom, [atom_in(part[0]) for part in parts]) in instances(self.rule_at(reason)), text
            proved[atom] = 1 + max(self.check_proof(part, proved) for part in parts)
        assert proved[atom] == self.heights[atom], f"{text} has a proof of height {self.heights[atom]}"
        return proved[atom]

    def check_failure(self, tree, fact):
        text, _, attempts = tree
        assert text == f"{text_of(fact)} does not hold"
        assert [self.rule_at(attempt[0]) for attempt in attempts] == [r for r in self.rules if r[0][0] == fact[0]]
        for place, _, reasons in attempts:
            bodies = [body for head, body in instances(self.rule_at(place)) if head == fact]
            assert ([reason[0] for reason in reasons] == ["its head does not match"]) == (not bodies)
            for reason, _, _ in reasons if bodies else []:
                if re.fullmatch(r"and \d+ more like these", reason):
                    continue
                *held, failed = map(atom_in, re.findall(r"!?\w+\(.*?\)|\S+ != [^, ]+", reason))
                assert all(holds(atom, self.heights) for atom in held), reason
                tries = {head for head, _ in instances((failed, []))}
                assert not any(holds(atom, self.heights) for atom in tries), reason
                assert any(set(held) <= set(body) and tries & set(body) for body in bodies), reason


def tree_in(output):
    """Each node is a text, its comment and its children."""
    path = [[]]
    for margin, text, comment in (LINE.fullmatch(line).groups() for line in output.splitlines()):
        del path[len(margin) // 3 + 1 :]
        path[-1].append((text, comment, []))
        path.append(path[-1][-1][2])
    return path[0][0]


def main():
    folder = Path(sys.argv[1])
    first, count = map(int, sys.argv[2:] or (0, 8))
    for seed in range(first, first + count):
        draw = random.Random(seed)
        program = Program(draw, folder)
        every = [(name, *row) for name in "PQR" for row in itertools.product(VALUES, repeat=ARITIES[name])]
        false = [fact for fact in every if fact not in program.heights]
        true = sorted(set(every) - set(false), key=lambda fact: (program.heights[fact], fact))
        for fact in [true[-1], draw.choice(true), *draw.sample(false, min(len(false), 1))]:
            options = ["--eager-passes", "--verify-each"] if seed % 2 else []
            command = ["tlc", "why", "p.tl", text_of(fact), *options]
            result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
            try:
                assert result.returncode == 0, result.stderr
                if fact in false:
                    program.check_failure(tree_in(result.stdout), fact)
                else:
                    assert atom_in(tree_in(result.stdout)[0]) == fact
                    program.check_proof(tree_in(result.stdout), {})
            except AssertionError as error:
                sys.exit(f"{program.text}\n{result.stdout}\nseed {seed}, {text_of(fact)}: {error}")


if __name__ == "__main__":
    main()
