"""Compiling a program, and calling it."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from . import _native
from .errors import CallError
from .inputs import reader_for
from .rows import ResultRows

FilePath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """But for `dense` and `sparse`, each is the command's option of that name."""

    set: Mapping[str, float]
    precision: Literal[32, 64]
    input_dir: FilePath
    libraries: Iterable[FilePath]
    dense: Iterable[str]
    sparse: Iterable[str]
    threads: int
    memory: int
    tolerance: float
    max_rounds: int


class Program:
    """A compiled program. Any threads may call it at once, and none holds the interpreter's lock meanwhile."""

    def __init__(self, make: Callable[..., _native.Function], *arguments: Any) -> None:
        """See `compile`."""
        self._recipe = (make, *arguments)
        self._function = function = make(*arguments)
        self._ports = {port.name: port for port in function.inputs}
        self._index_names = {port.name: port.index_names for port in function.results}
        self._gradients: dict[tuple[tuple[str, ...], tuple[str, ...]], Program] = {}
        self.dtype = np.dtype(f"float{function.precision}")
        self._readers = {name: reader_for(port, self.dtype) for name, port in self._ports.items()}
        self.inputs = tuple(self._ports)
        self.results = tuple(self._index_names)

    def __reduce__(self) -> tuple[Any, ...]:
        return Program, self._recipe

    def __deepcopy__(self, memo: object) -> "Program":
        return self

    def __repr__(self) -> str:
        return f"<Program ({', '.join(self.inputs)}) -> {', '.join(self.results)}>"

    def __call__(self, /, **inputs: Any) -> dict[str, Any]:
        """The answer to each query and output, by its name."""
        return self.run(inputs)

    def run(self, inputs: Mapping[str, Any], *, seed: int = 0) -> dict[str, Any]:
        """The same as a call, with a seed for the random draws."""
        given = {}
        for name, value in inputs.items():
            read = self._readers.get(name)
            if read is None:
                raise CallError(f"the program has no input {name!r}; it has: {', '.join(self.inputs) or 'none'}")
            given[name] = read(value)
        results: dict[str, Any] = self._function.call(given, seed)
        for name, result in results.items():
            if type(result) is not tuple:
                array = np.asarray(result)
                results[name] = array if array.ndim else array[()]
            elif result[1]:
                results[name] = ResultRows(name, self._index_names[name], result)
            elif result[2] is None:
                results[name] = result[0] > 0
            else:
                results[name] = self.dtype.type(np.asarray(result[2])[0]) if result[0] else None
        return results

    def gradients(
        self, inputs: Mapping[str, Any], weights: Mapping[str, Any], of: Iterable[str], *, seed: int = 0
    ) -> dict[str, Any]:
        """For each input in `of`, the gradient of the sum of `weights[name] * results[name]`."""
        key = (tuple(_names(of)), tuple(weights))
        if not all(key):
            raise CallError("a gradient needs at least one input and one weight")
        if key not in self._gradients:
            self._gradients[key] = Program(_gradients_of, self, *key)
        weighed = {_native.weights_for(name): value for name, value in weights.items()}
        return self._gradients[key].run({**inputs, **weighed}, seed=seed)


def compile(text: str, **options: Unpack[Options]) -> Program:
    """Raises `CompileError`. Files that the program names are sought in the working folder."""
    return _compile(text.encode(errors="surrogatepass"), Path("<string>"), options)


def compile_file(path: FilePath, **options: Unpack[Options]) -> Program:
    """Raises `CompileError`. Files that the program names are sought beside it."""
    return _compile(Path(path).read_bytes(), Path(path).absolute(), options)


def _gradients_of(program: Program, inputs: list[str], weighed: list[str]) -> _native.Function:
    return program._function.gradients(inputs, weighed)


def _names(names: Iterable[Any]) -> list[Any]:
    return [names] if isinstance(names, str | os.PathLike) else list(names)


def _compile(text: bytes, path: Path, options: Options) -> Program:
    for name in options.keys() - Options.__annotations__.keys():
        raise CallError(f"there is no option {name!r}; there are: {', '.join(Options.__annotations__)}")
    for name, is_valid in {
        "precision": options.get("precision", 64) in (32, 64),
        "threads": 1 <= options.get("threads", 1) <= 1024,
        "memory": options.get("memory", 1) > 0,
        "tolerance": options.get("tolerance", 0) >= 0,
        "max_rounds": options.get("max_rounds", 1) > 0,
    }.items():
        if not is_valid:
            raise CallError(f"{name} cannot be {options.get(name)!r}")
    return Program(
        _native.Function,
        text,
        os.fsencode(path),
        {name: str(value) for name, value in options.get("set", {}).items()},
        options.get("precision"),
        os.fsencode(options.get("input_dir", path.parent)),
        [os.fsencode(library) for library in _names(options.get("libraries", ()))],
        _names(options.get("dense", ())),
        _names(options.get("sparse", ())),
        options.get("threads", 0),
        options.get("memory", 0),
        options.get("tolerance"),
        options.get("max_rounds"),
    )
