"""Carries the messages of failed jobs, which may run on other machines, to the end of a run."""

import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

FOLDER = Path(".snakemake/veloflow/messages")


def listing(problems: Iterable[str], place: str = "your input") -> str:
    unique = list(dict.fromkeys(problems))
    count = "1 problem" if len(unique) == 1 else f"{len(unique)} problems"
    return "\n- ".join([f"veloflow found {count} with {place}:", *unique])


def clear() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)


def leave(message: str) -> None:
    """Named after its text, so that a retried job's message shows once."""
    with suppress(OSError):  # The failure may be a full disk.
        FOLDER.mkdir(parents=True, exist_ok=True)
        (FOLDER / sha256(message.encode()).hexdigest()).write_text(message, "utf-8")


def show() -> None:
    for message in sorted(path.read_text("utf-8") for path in FOLDER.glob("*")):
        print(f"\n{message}", file=sys.stderr)
