# SPDX-License-Identifier: MIT
"""Turning a YAML file into a model, or into one line that says what is wrong with it."""

import re
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from leakbench.errors import BadInput, suggest
from leakbench.formats.decoding import decode

Model = TypeVar("Model", bound=BaseModel)
MAX_BYTES = 1 << 20
_HINTS = {
    "\n\t": "indent with spaces, not tabs",
    "\N{NO-BREAK SPACE}": "it holds a no-break space; type an ordinary one",
    "```": "remove the ``` lines around it",
}


class _Number:
    """A field that holds text takes it as it was typed."""

    text: str

    def __str__(self) -> str:
        return self.text


class _Integer(_Number, int):
    pass


class _Float(_Number, float):
    pass


def _scalar(_: "_Loader", node: yaml.Node) -> object:
    """YAML would take `010` for 8, `1:30` for 90, `off` for false and `2026-01-01` for a date."""
    text = str(node.value)
    number: _Integer | _Float
    if re.fullmatch(r"[-+]?(0x[\da-fA-F]+|0b[01]+|\d{1,99})", digits := text.replace("_", "")):
        number = _Integer(digits, 0 if re.match(r".?0[xb]", digits) else 10)
    elif re.fullmatch(r"[-+]?(\d+\.\d*|\.\d+)([eE][-+]\d+)?", digits):
        number = _Float(digits)
    else:
        return text
    number.text = text
    return number


class _Loader(yaml.CSafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        # PyYAML would keep the last of two equal keys without a word.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"'{key.value}' appears twice; remove one"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


for _kind in ("bool", "float", "int", "timestamp", "value"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_kind}", _scalar)


def read(path: Path, model: type[Model]) -> Model:
    data = _parse(path)
    if not isinstance(data, dict):
        raise BadInput(f"{path}: expected `field: value` lines, starting with `format: 1`")
    if data.get("format") == "1":
        data["format"] = 1
    if isinstance(data.get("format"), int) and data["format"] > 1:
        raise BadInput(f"{path}: format: {data['format']} needs a newer leakbench; upgrade it")
    return validate(data, model, str(path), {"folder": path.parent})


def validate(data: object, model: type[Model], origin: str, context: object = None) -> Model:
    try:
        return model.model_validate(data, context=context)
    except ValidationError as error:
        raise BadInput(f"{origin}: {_explain(error, model)}") from None


def _parse(path: Path) -> object:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise BadInput(f"{path}: larger than 1 MiB, so it is not a manifest")
        raw = path.read_bytes()
        if raw.startswith(b"\x1f\x8b"):
            raise BadInput(f"{path}: compressed with gzip; unpack it")
        text = decode(raw)
        return yaml.load(text, _Loader)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from None
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        hint = next((f" ({hint})" for sign, hint in _HINTS.items() if sign in text), "")
        raise BadInput(f"{path}: {line}not valid YAML: {error.problem}{hint}") from None
    except yaml.YAMLError:
        raise BadInput(f"{path}: holds control characters; save it as plain text") from None


def _explain(error: ValidationError, model: type[BaseModel]) -> str:
    # A misspelt field also makes the right one missing; the misspelling is the cause.
    problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    where = ".".join(str(part) for part in problem["loc"] if part != "[key]")
    match problem["type"]:
        case "extra_forbidden":
            fields = _fields_at(model, problem["loc"][:-1])
            return f"{where}: unknown field; {suggest(str(problem['loc'][-1]), fields)}"
        case "missing":
            return f"{where}: missing; add it"
        case "literal_error":
            valid = problem["ctx"]["expected"].replace(" or ", ", ").replace("'", "").split(", ")
            given = str(problem["input"])
            return f"{where}: unknown value '{given}'; {suggest(given, valid)}"
        case "value_error":
            return f"{where}: {problem['ctx']['error']}".removeprefix(": ")
    return f"{where}: {problem['msg'][0].lower()}{problem['msg'][1:]}, not {problem['input']!r:.60}"


def _fields_at(model: type[BaseModel], location: tuple[int | str, ...]) -> list[str]:
    for part in location:
        if field := model.model_fields.get(str(part)):
            model = next(_models_in(field.annotation), model)
    return list(model.model_fields)


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from _models_in(argument)
