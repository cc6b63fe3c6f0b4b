"""From the names and paths that users write to ones that are safe to use."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from veloflow.errors import did_you_mean

OWN_CONFIGS = ("config.yaml", "config/config.yaml")
# Rules make these files, so they need not exist yet.
GENERATED = ("resources/", "results/")


def folder_name(name: str) -> str:
    """A name as one folder, which no shell or scheduler reads as anything else."""
    return re.sub(r"[^\w .+-]|^[.-]", "_", name)


def clashes(kind: str, names: Iterable[str]) -> list[str]:
    """Problems with names that would share a folder, on a disk that ignores letter case too."""
    first: dict[str, str] = {}
    return [
        f"The {kind} names {other!r} and {name!r} are too alike to get a folder each. Rename one."
        for name in dict.fromkeys(names)
        if (other := first.setdefault(folder_name(name).casefold(), name)) != name
    ]


@dataclass
class Finder:
    """Finds a file in the working folder, or else beside the file that names it."""

    beside: Sequence[Path]
    problems: list[str] = field(default_factory=list)

    def __call__(self, written: str) -> str:
        if variable := re.search(r"<[a-z][a-z0-9_]*>|{.*}", written):
            self.problems.append(
                f"{written}: Snakemake reads {variable[0]} in a path as a variable. Rename it."
            )
        if written.startswith(GENERATED):
            return written
        path = Path(os.path.expanduser(written))
        for candidate in (path, *(folder / path for folder in self.beside)):
            if os.path.exists(candidate):
                return str(candidate)
        others = [file.name for file in path.parent.glob("[!.]*")]
        self.problems.append(
            f"{written} does not exist (relative paths start at {Path.cwd()}). "
            + (did_you_mean(path.name, others) if others else "Correct the path.")
        )
        return written
