"""The config's schema, put together from one file per section, and what it says of a config."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match

from veloflow.errors import did_you_mean

type Schema = dict[str, Any]


def read_schemas(folder: Path) -> tuple[Schema, Schema]:
    """The schemas of the config and of a sample sheet's row.

    Every other file in the folder is a section, allowed at the top level and in a data set.
    """
    sections = {
        path.name.removesuffix(".schema.yaml"): yaml.load(path.read_bytes(), yaml.CSafeLoader)
        for path in sorted(folder.glob("*.schema.yaml"))
    }
    config, samples = sections.pop("config"), sections.pop("samples")
    config["properties"] |= sections
    config["properties"]["datasets"]["additionalProperties"]["properties"] |= sections
    return config, samples


def take_out_mistakes(config: dict[str, Any], schema: Schema) -> list[str]:
    """Remove what the schema refuses, so that the rest can be checked, and say what it was."""
    problems, refused = [], []
    for error in Draft202012Validator(schema).iter_errors(config):
        for keys, problem in _explain(error):
            problems.append(f"config, {'.'.join(map(str, keys))}: {problem}")
            refused.append(keys)
    for keys in refused:
        _remove(config, keys)
    return problems


def _explain(error: ValidationError) -> Iterator[tuple[list[Any], str]]:
    error = best_match([error])
    keys: list[Any] = list(error.absolute_path)
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        valid = schema.get("properties", {})
        for key in error.instance:
            if key not in valid:
                yield [*keys, key], f"unknown setting. {did_you_mean(key, valid)}"
    elif error.validator == "enum":
        valid = [choice for choice in schema["enum"] if choice is not None]
        yield keys, f"{error.instance!r} is not a choice. {did_you_mean(error.instance, valid)}"
    else:
        yield keys, f"{error.message}. {schema.get('description', '')}".strip()


def _remove(config: Any, keys: list[Any]) -> None:
    """A wrong item takes its whole list with it."""
    while keys and isinstance(config, dict) and keys[0] in config:
        if len(keys) == 1 or not isinstance(config[keys[0]], dict):
            del config[keys[0]]
            return
        config, keys = config[keys[0]], keys[1:]


def with_defaults(value: Any, schema: Schema) -> Any:
    """The value, with the schema's defaults for what it leaves out."""
    if value is None and "default" in schema:
        value = deepcopy(schema["default"])
    if "properties" not in schema or (value is None and schema.get("type") != "object"):
        return value
    if not isinstance(filled := value or {}, dict):
        return value
    for key, part in schema["properties"].items():
        if key in filled and filled[key] is None:
            continue
        if key in filled or "default" in part or part.get("type") == "object":
            filled[key] = with_defaults(filled.get(key), part)
    return filled


def map_paths(value: Any, schema: Any, change: Callable[[str], str]) -> Any:
    """The value, with `change` applied to each text that the schema marks `format: path`."""
    if not isinstance(schema, dict):
        return value
    if isinstance(value, str):
        return change(value) if schema.get("format") == "path" else value
    if isinstance(value, list):
        return [map_paths(item, schema.get("items"), change) for item in value]
    if isinstance(value, dict):
        parts, rest = schema.get("properties", {}), schema.get("additionalProperties")
        return {key: map_paths(item, parts.get(key, rest), change) for key, item in value.items()}
    return value
