"""Spells a program as source text."""

import json
import re

from . import formats
from . import syntax as s

ATOMS = (s.Access, s.Call, s.Reduction, s.Present, s.Match, s.Size, s.Draw)


def position(item, bracketed=False):
    match item:
        case int():
            return f"({item})" if bracketed and item < 0 else str(item)
        case str():
            return json.dumps(item, ensure_ascii=False)
        case s.Index(name):
            return "_" if name.startswith("_") else name
        case s.Declared(index, what):
            return f"{position(index)}: {getattr(what, 'name', what)}"
        case s.Arithmetic(operator, left, right):
            text = f"{position(left, True)} {operator} {position(right, True)}"
            return f"({text})" if bracketed else text
        case s.Slice(_, bounds):
            return ":".join("" if bound is None else str(bound) for bound in bounds).removesuffix(":")
        case s.LastStep():
            return "*t"
        case s.Cat(pieces):
            return f"cat({', '.join(map(position, pieces))})"
    return expression(item)


def access(tensor, dotted=()):
    written = [item for item in tensor.positions if not (isinstance(item, s.Index) and item.name.startswith("#"))]
    inside = ", ".join(position(item) + "." * (axis in dotted) for axis, item in enumerate(written))
    if tensor.is_relation:
        return f"{tensor.name}({inside})"
    return f"{tensor.name}[{inside}]" if inside else tensor.name


def operand(expr, bare=()):
    """In brackets, unless it is a single word or of a kind in `bare`."""
    text = expression(expr)
    is_word = isinstance(expr, s.Number | s.IndexValue) and text.replace(".", "").isalnum()
    return text if is_word or isinstance(expr, ATOMS + bare) else f"({text})"


def number(value):
    return repr(float(value)).removesuffix(".0")


def expression(expr):
    match expr:
        case s.Number(value):
            return number(value)
        case s.IndexValue(item):
            return position(item)
        case s.Size(index):
            return f"size({position(index)})"
        case s.Access():
            return access(expr)
        case s.Not(negated):
            return "!" + access(negated)
        case s.Present(tensor):
            return f"present({access(tensor)})"
        case s.IndexComparison(operator, left, right):
            return f"{position(left)} {operator} {position(right)}"
        case s.Match(index, pattern):
            return f"match({position(index)}, {position(pattern)})"
        case s.Assignment(index, value):
            return f"{position(index)} = {position(value)}"
        case s.Comparison(operator, left, right):
            return f"{operand(left, (s.Product, s.Number))} {operator} {operand(right, (s.Product, s.Number))}"
        case s.Product(factors):
            texts = [operand(factor, (s.Power, s.Not)) for factor in factors]
            return (" * " if any(isinstance(factor, s.Number) for factor in factors[1:]) else " ").join(texts) or "1"
        case s.Sum(terms):
            texts = [operand(term, (s.Product, s.Quotient, s.Power, s.Negative, s.Not)) for term in terms]
            return texts[0] + "".join(f" - {text[1:]}" if text[0] == "-" else f" + {text}" for text in texts[1:])
        case s.Negative(inner):
            return "-" + operand(inner, (s.Product, s.Power))
        case s.Quotient(numerator, divisor):
            return f"{operand(numerator, (s.Product, s.Power))} / {operand(divisor, (s.Power,))}"
        case s.Power(base, exponent):
            return f"{operand(base)}^{operand(s.Number(exponent))}"
        case s.Call(function, arguments):
            return f"{function}({', '.join(map(expression, arguments))})"
        case s.Draw(function):
            return f"{function}()"
        case s.HornCall(function, operands, options):
            return f"{function}({', '.join([*(operand.name for operand in operands), *map(option, options)])})"
        case s.Reduction(_, indices, body, draws=draws) if draws:
            return f"subsample[{', '.join(map(position, indices))}]({expression(body)}, {draws})"
        case s.Reduction(operator, indices, body):
            return f"{operator}[{', '.join(map(position, indices))}]({expression(body)})"
    raise TypeError(expr)


def option(item):
    value = item.value.name if isinstance(item.value, s.Access) else item.value
    return f"{access(s.Access(item.name, item.indices))} = {value}"


def nested(data, prefix=()):
    if len(prefix) == len(data.shape):
        return number(data.elements[prefix])
    return f"[{', '.join(nested(data, (*prefix, i)) for i in range(data.shape[len(prefix)]))}]"


def data_statement(data):
    if data.storage != "inline":
        columns = [s.Index(name) for name in formats.column_names(data)]
        if not data.shape:
            columns = map(s.Declared, columns, data.types)
        return f"{access(s.Access(data.name, tuple(columns), data.is_relation))} = {formats.reader(data)}"
    if data.shape is not None:
        return f"{data.name} = {nested(data)}"
    elements = {access(s.Access(data.name, key, data.is_relation)): value for key, value in data.elements.items()}
    lines = [", ".join(elements)] if data.is_relation else [f"{at} = {number(value)}" for at, value in elements.items()]
    # Here a name needs no quotes.
    return re.sub(r'"([A-Z]\w*)"', r"\1", "\n".join(lines))


def statement(item):
    match item:
        case s.Data():
            return data_statement(item)
        case s.Equation(left, s.Product(()), "rule"):
            return access(left) + "."
        case s.Equation(left, body, "rule"):
            return f"{access(left)} :- {', '.join(map(expression, s.factors(body)))}."
        case s.Equation(left, s.RandomStart()):
            return f"learn {access(left)}"
        case s.Equation(left, body, operator, dotted, is_learned):
            return f"{'learn ' * is_learned}{access(left, dotted)} {operator.removeprefix('sum')}= {expression(body)}"
        case s.Until(condition):
            return f"until {expression(condition)}"
        case s.Gradient(name, loss, of, True):
            first, total = s.Access(f"First{name}", of.positions), s.Access(f"Total{name}", ())
            steps = [s.Gradient(first.name, loss, of), s.Equation(total, first), s.Gradient(name, total, of)]
            return "\n".join(map(statement, steps))
        case s.Gradient(name, loss, of):
            return f"{access(s.Access(name, of.positions))} = grad({access(loss)}, {access(of)})"
        case s.Training(verb, loss, optimiser, options):
            return f"{verb} {access(loss)} with {optimiser}({', '.join(map(option, options))})"
        case s.Query(tensor, ""):
            return access(tensor) + "?"
        case s.Query(tensor, file):
            return f"{formats.writer(file)} = {tensor.name}"
    raise TypeError(item)


def externs(program):
    called = [name for name in s.EXTERNS if any(s.calls(item, name) for item in program)]
    return [f"extern {name}({s.EXTERNS[name]})" for name in called]


def lines(texts):
    return "".join(text + "\n" for text in texts)


def source(program):
    return lines([*externs(program), *map(statement, program)])
