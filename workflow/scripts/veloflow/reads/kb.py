"""Running kb, which exits with 0 after a failure, and the files of its index."""

import logging
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from veloflow.errors import InputError
from veloflow.files import PathLike

logger = logging.getLogger(__name__)

INDEX_FILES = {"-i": "index.idx", "-g": "t2g.txt", "-c1": "cdna.txt", "-c2": "nascent.txt"}


def _run(command: Sequence[object], folder: Path, expected: Sequence[str]) -> None:
    """Runs in `folder`, so that the command needs no path with a space, which would break kb."""
    words = list(map(str, command))
    done = subprocess.run(
        words, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    logger.debug("%s\n%s", " ".join(words), done.stdout)
    # kallisto also exits with 1 where merely nothing maps, which the caller words better.
    failed = done.returncode and "no reads pseudoaligned" not in done.stdout
    failed = failed or "An exception occurred" in done.stdout
    if failed or not all((folder / name).exists() for name in expected):
        last = (done.stdout.strip().splitlines() or [f"exit status {done.returncode}"])[-1]
        raise RuntimeError(f"kb failed, perhaps for lack of memory or disk space: {last}")


def run_kallisto(words: Sequence[object], folder: Path, expected: Sequence[str]) -> None:
    """The kallisto that comes with kb."""
    from kb_python.config import get_kallisto_binary_path

    _run([get_kallisto_binary_path(), *words], folder, expected)


def run_kb(
    command: str, options: Sequence[object], folder: Path, expected: Sequence[str], threads: int
) -> None:
    """`kb ref` or `kb count` in the nac workflow, on the index in `folder`/index."""
    files = [word for flag, name in INDEX_FILES.items() for word in (flag, f"index/{name}")]
    kb = [sys.executable, "-c", "from kb_python.main import main; main()"]
    _run([*kb, command, "--workflow=nac", "-t", threads, *files, *options], folder, expected)


def check_index(folder: PathLike) -> None:
    if missing := [name for name in INDEX_FILES.values() if not Path(folder, name).is_file()]:
        raise InputError(
            f"{folder} has no {' and no '.join(missing)}. An index is a folder with the files that "
            f"kb ref --workflow nac writes, named {', '.join(INDEX_FILES.values())}. "
            "One of kb's standard workflow has no introns."
        )
