"""The formats of files: how data is written for a program to read, and how its outputs are read back."""

import ast
import csv
import gzip
import io
import itertools
import json
import re
import struct
from dataclasses import dataclass


def column_names(data):
    return [f"c{axis}" for axis in range(len(data.types))]


def rows_of(data, excess=0):
    return [[*key] + [f"{value + excess:.17g}"] * (not data.is_relation) for key, value in data.elements.items()]


def table(rows, **dialect):
    text = io.StringIO()
    # Spaces round a cell count only inside quotes.
    has_spaces = any(str(cell) != str(cell).strip() for row in rows for cell in row)
    csv.writer(text, quoting=csv.QUOTE_ALL if has_spaces else csv.QUOTE_MINIMAL, **dialect).writerows(rows)
    return text.getvalue().encode()


def tabbed(rows):
    return table(rows, delimiter="\t", lineterminator="\n")


def with_header(data):
    return [column_names(data) + [data.name] * (not data.is_relation), *rows_of(data)]


def grid(data):
    return tabbed([[f"{data.elements[i, j]:.17g}" for j in range(data.shape[1])] for i in range(data.shape[0])])


def tokens(data):
    return [token for _, token in sorted(data.elements)]


def counted_from_one(data, more_indices=(), has_values=True):
    rows = [[*(i + 1 for i in key), *more_indices] + [value] * has_values for key, value in data.elements.items()]
    return table(rows, delimiter=" ", lineterminator="\n")


def matrix_market(data):
    rows, columns = (max((key[axis] + 1 for key in data.elements if key[axis:]), default=1) for axis in (0, 1))
    field = "pattern" if data.is_relation else "real"
    header = f"%%MatrixMarket matrix coordinate {field} general\n{rows} {columns} {len(data.elements)}\n"
    return header.encode() + counted_from_one(data, [1] * (len(data.types) == 1), not data.is_relation)


def dimacs(data, sign):
    """Bodies or heads, with a literal of the other sign so that no clause is empty."""
    spare, count = (max((key[axis] for key in data.elements), default=0) + 1 for axis in (1, 0))
    clauses = [[sign * atom for other, atom in data.elements if other == rule] for rule in range(1, count + 1)]
    rows = [["p", "cnf", spare, count], *([*literals, -sign * spare, 0] for literals in clauses)]
    return table(rows, delimiter=" ", lineterminator="\n")


def doubles(values):
    return struct.pack(f"<{len(values)}d", *values)


def npy(data):
    header = repr({"descr": "<f8", "fortran_order": False, "shape": data.shape}).ljust(117).encode() + b"\n"
    values = [value for _, value in sorted(data.elements.items())]
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + doubles(values)


def labels_key(name, axis):
    return f"tensor_logic.labels.{name}.{axis}"


def safetensors(data):
    """What is no array must have every element over its labels, which are written in no sorted order."""
    labels = [list(dict.fromkeys(key[axis] for key in data.elements)) for axis in range(len(data.types))]
    content = doubles([data.elements[key] for key in itertools.product(*labels)])
    header = {data.name: {"dtype": "F64", "shape": list(map(len, labels)), "data_offsets": [0, len(content)]}}
    if data.shape is None:
        header["__metadata__"] = {labels_key(data.name, axis): json.dumps(some) for axis, some in enumerate(labels)}
        header["__metadata__"]["tensor_logic.version"] = "1"
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + content


@dataclass(frozen=True)
class Input:
    ending: str
    encode: object
    # How the program names the file.
    reader: str = "{}"


INPUTS = {
    "tsv": Input("tsv", lambda data: tabbed(rows_of(data)), "rows({})"),
    "gzip": Input("tsv.gz", lambda data: gzip.compress(tabbed(rows_of(data))), "rows({})"),
    "csv": Input("csv", lambda data: table(with_header(data)), "rows({})"),
    "reordered": Input("csv", lambda data: table([["x", *row[::-1]] for row in with_header(data)]), "rows({})"),
    "headless": Input("csv", lambda data: table(rows_of(data)), "rows({}, header = false)"),
    "repeated": Input("tsv", lambda data: tabbed(rows_of(data, 1) + rows_of(data)), "rows({}, repeats = min)"),
    "given": Input("tsv", lambda data: tabbed(rows_of(data)), "rows()"),
    "given-array": Input("npy", npy, "array()"),
    "tns": Input("tns", counted_from_one),
    "mtx": Input("mtx", matrix_market),
    "bodies": Input("cnf", lambda data: dimacs(data, -1), "bodies({})"),
    "heads": Input("cnf", lambda data: dimacs(data, 1), "heads({})"),
    "words": Input("txt", lambda data: " ".join(tokens(data)).encode()),
    "chars": Input("txt", lambda data: "".join(tokens(data)).encode(), "chars({})"),
    "grid": Input("tsv", grid, "grid({})"),
    "npy": Input("npy", npy),
    "safetensors": Input("safetensors", safetensors),
}


def file_name(data):
    return f"{data.name}.{INPUTS[data.storage].ending}"


def bindings(inputs):
    """The options that name a file for each input that the program leaves to its caller."""
    given = [data for data in inputs if data.storage.startswith("given")]
    return [word for data in given for word in ("--input", f"{data.name}={file_name(data)}")]


def reader(data):
    form = INPUTS[data.storage].reader
    return ("{}" if data.is_relation and form == "rows({})" else form).format(f'"{file_name(data)}"')


def writer(file):
    if (ending := file.rpartition(".")[2]) in ("grid", "words", "chars"):
        return f'{ending}("{file}")'
    return f'rows("{file}", header = true)' if file.endswith((".csv", ".tsv", ".gz")) else f'"{file}"'


def array_elements(axes, content, is_double):
    return list(zip(itertools.product(*axes), memoryview(content).cast("d" if is_double else "f"), strict=True))


def read_output(path, access):
    """The file's elements, as pairs of a key and a value."""
    content, rank = path.read_bytes(), len(access.positions)
    match path.suffix:
        case ".npy":
            end = 10 + int.from_bytes(content[8:10], "little")
            header = ast.literal_eval(content[10:end].decode())
            return array_elements(map(range, header["shape"]), content[end:], header["descr"] == "<f8")
        case ".safetensors":
            end = 8 + int.from_bytes(content[:8], "little")
            header = json.loads(content[8:end])
            labels, entry = header["__metadata__"], header[access.name]
            keys = [labels_key(access.name, axis) for axis in range(rank)]
            axes = [json.loads(labels[k]) if k in labels else range(entry["shape"][n]) for n, k in enumerate(keys)]
            return array_elements(axes, content[end:], entry["dtype"] == "F64")
        case ".grid":
            rows = enumerate(content.decode().splitlines())
            return [((i, j), cell) for i, row in rows for j, cell in enumerate(row.split("\t"))]
        case ".words" | ".chars":
            text = content.decode()
            return [(key, 1) for key in enumerate(text.split() if path.suffix == ".words" else text)]
        case ".tns" | ".mtx":
            rows = [line.split() for line in content.decode().splitlines() if line[0] not in "#%"]
            rows = rows[path.suffix == ".mtx" :]
            return [(tuple(int(i) - 1 for i in row[:rank]), 1 if access.is_relation else row[-1]) for row in rows]
    text = (gzip.decompress(content) if path.suffix == ".gz" else content).decode()
    rows = list(csv.reader(io.StringIO(text), delimiter="," if path.suffix == ".csv" else "\t"))[1:]
    values = [1 if access.is_relation else row.pop() for row in rows]
    keys = [tuple(int(cell) if re.fullmatch(r"-?\d+", cell) else cell for cell in row) for row in rows]
    return list(zip(keys, values, strict=True))
