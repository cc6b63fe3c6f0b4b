"""Slips in a config's YAML. A parser would keep only the last of two equal keys, silently."""

from collections.abc import Iterator
from pathlib import Path

import yaml


def slips(path: Path) -> list[str]:
    try:
        root = yaml.compose(path.read_bytes(), yaml.SafeLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        return [f"{path}{line}: {error.problem}. Check the indents (spaces, not tabs) and quotes."]
    except yaml.YAMLError:
        return [f"{path} is not plain text. Save it as UTF-8."]
    if root is not None and not isinstance(root, yaml.MappingNode):
        return [f"{path} holds no settings. Write each as `name: value`."]
    return [f"{path}: {repeat} Join the two, or one would be lost." for repeat in _repeats(root)]


def _repeats(node: yaml.Node | None) -> Iterator[str]:
    if not isinstance(node, yaml.MappingNode):
        return
    lines: dict[str, int] = {}
    for key, value in node.value:
        name, line = str(key.value), key.start_mark.line + 1
        if name in lines:
            yield f"`{name}` stands on line {lines[name]} and again on line {line}."
        lines[name] = line
        yield from _repeats(value)
