"""Grammars to and from plain JSON data, checked against their type annotations."""

import dataclasses
import json
import types
from functools import cache
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from tprnet.errors import InputError, ModelFileError
from tprnet.files.sources import Source, read_json
from tprnet.grammar.landmarks import END, START
from tprnet.grammar.rules import Grammar

_NAMED = {"start": START, "end": END}
_LARGEST = 1e15


def to_data(value: Any) -> Any:
    """Dataclasses become objects with a `type`, less the fields that have their defaults."""
    if isinstance(value, tuple | list):
        return [to_data(item) for item in value]
    if not dataclasses.is_dataclass(value):
        return value
    if name := next((name for name, landmark in _NAMED.items() if value == landmark), None):
        return name
    given = (f.name for f in dataclasses.fields(value) if getattr(value, f.name) != f.default or f.name == "unit")
    return {"type": type(value).__name__.lower().strip("_"), **{name: to_data(getattr(value, name)) for name in given}}


def from_data(kind: Any, data: Any, where: str) -> Any:
    """`data` as a value of type `kind`. `where` names it in errors."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        named = data.get("type") if isinstance(data, dict) else "landmark"
        options = [option for option in arguments if option.__name__.lower() == named or option is type(data)]
        if options:
            return from_data(options[0], data, where)
    elif origin is tuple and isinstance(data, list):
        kinds = arguments[:1] * len(data) if arguments[-1] is Ellipsis else arguments
        if set(kinds) == {str} and len(kinds) == len(data) and set(map(type, data)) == {str}:
            return tuple(data)
        if len(kinds) == len(data):
            return tuple(from_data(*item, f"{where}[{at}]") for at, item in enumerate(zip(kinds, data, strict=True)))
    elif origin is dict and isinstance(data, dict):
        return {key: from_data(arguments[1], item, f"{where}.{key}") for key, item in data.items()}
    elif origin is Literal and isinstance(data, str) and data in arguments:
        return data
    elif kind is type(START) and isinstance(data, str) and data in _NAMED:
        return _NAMED[data]
    elif dataclasses.is_dataclass(kind) and isinstance(data, dict):
        return _instance(kind, data, where)
    elif kind is float and type(data) in (int, float) and abs(data) < _LARGEST:
        return float(data)
    elif kind is not float and type(data) is kind:
        return data
    raise ModelFileError(f"{where} cannot be {json.dumps(data, ensure_ascii=False, default=repr):.60}")


def _instance(kind: Any, data: dict[str, Any], where: str) -> Any:
    hints, needed = _fields(kind)
    if wrong := sorted(set(data) - {"type", *hints}) or sorted(needed - set(data)):
        problem = "has the unknown field" if wrong[0] in data else "lacks the field"
        raise ModelFileError(f"{where} {problem} {wrong[0]!r} (its fields are {', '.join(hints)})")
    fields = {name: from_data(hints[name], data[name], f"{where}.{name}") for name in hints if name in data}
    try:
        return kind(**fields)
    except InputError as error:
        raise ModelFileError(f"{where}: {str(error).rstrip('.')}") from None


@cache
def _fields(kind: Any) -> tuple[dict[str, Any], set[str]]:
    return get_type_hints(kind), {
        f.name for f in dataclasses.fields(kind) if f.default is f.default_factory is dataclasses.MISSING
    }


def read_grammar(given: Source | dict[str, Any]) -> Grammar:
    """A grammar from a JSON file or its data. The output of `tprnet describe --json` will do."""
    remedy = "docs/inspection.md gives the format."
    file, data = (None, given) if isinstance(given, dict) else read_json(given, remedy)
    try:
        return from_data(Grammar, data.get("grammar", data) if isinstance(data, dict) else data, "grammar")
    except ModelFileError as error:
        raise ModelFileError(f"{file.name if file else 'The grammar'}: {error}. {remedy}") from None
