"""The meaning of a program, computed with dictionaries and loops. It shares nothing with the compiler."""

from .. import syntax as s
from . import learning
from .evaluation import Evaluation
from .undecided import Undecided, blaming

__all__ = ["Undecided", "answers", "evaluate"]


def evaluate(program):
    """The present elements of every tensor. A value is None if it hangs on a draw, or was too dear to estimate."""
    is_trained = any(s.of_kind(program, s.Training)) or any(e.is_learned for e in s.of_kind(program, s.Equation))
    evaluation = learning.trained(program) if is_trained else Evaluation(program)
    tables = evaluation.tables | {name: dict.fromkeys(evaluation.tables[name]) for name in evaluation.drawn}
    for gradient in s.of_kind(program, s.Gradient):
        with blaming(gradient.name):
            tables[gradient.name] = learning.gradient(
                Evaluation(program), gradient.loss, gradient.of.name, gradient.is_second
            )
    return tables


def matches(key, positions):
    scope = {}

    def allowed(at, value):
        if isinstance(at, s.Slice):
            return range(*at.bounds[:2])
        return [scope.setdefault(at, value) if isinstance(at, s.Index) else at]

    return all(value in allowed(at, value) for value, at in zip(key, positions, strict=True))


def answers(program, tables):
    """For each query, the elements that it prints."""
    may_lack_value = {e.name for e in s.of_kind(program, s.Equation) if e.operator in ("min", "max", "avg")}
    result = []
    for query in s.of_kind(program, s.Query):
        access = query.access
        table = {key: value for key, value in tables[access.name].items() if matches(key, access.positions)}
        if not access.is_relation and not s.free(access) and access.name not in may_lack_value:
            table.setdefault(access.positions, 0.0)
        result.append(table)
    return result
