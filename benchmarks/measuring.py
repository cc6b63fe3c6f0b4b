"""What the speed benchmarks share: fresh inputs, and a program's time and peak memory."""

from __future__ import annotations  # The package's Python 3.9 reads this file too.

import json
import os
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

HERE = Path(__file__).resolve().parent
WORK = HERE / ".work"
THREADS = 2
POOLS = {f"{pool}_NUM_THREADS": str(THREADS) for pool in ("OMP", "MKL", "OPENBLAS", "NUMBA")}


def fresh_seed(given: int | None = None) -> int:
    """The seed that was asked for, or else one that nothing was tuned to."""
    seed = secrets.randbelow(2**31) if given is None else given
    print(f"seed {seed}", flush=True)
    return seed


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def truth_cosine(velocity: np.ndarray, truth: np.ndarray) -> float:
    """The mean cosine per cell, over the cells that truly move."""
    lengths = np.linalg.norm(velocity, axis=1) * np.linalg.norm(truth, axis=1)
    moving = np.abs(truth).max(axis=1) > 1e-4
    return float(((velocity * truth).sum(axis=1) / lengths.clip(1e-20))[moving].mean())


def run(script: str, *arguments: object, python: Path | str = sys.executable) -> dict[str, Any]:
    """The JSON on the last line that a script prints. It has a memory peak of its own."""
    WORK.mkdir(exist_ok=True)
    command = [str(part) for part in (python, HERE / script, *arguments)]
    done = subprocess.run(command, cwd=WORK, env=os.environ | POOLS, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"{script} failed:\n{done.stderr[-3000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def peak_gb(process: object = "self") -> float:
    """A process's own peak: `ru_maxrss` would start from its parent's."""
    status = Path(f"/proc/{process}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def print_row(cells: Sequence[object]) -> None:
    text = (f"{cell:.3g}" if isinstance(cell, float) and cell < 1000 else cell for cell in cells)
    print("|", " | ".join(f"{c:,.0f}" if isinstance(c, float) else str(c) for c in text), "|")
    sys.stdout.flush()


def print_header(*names: str) -> None:
    print()
    print_row(names)
    print("|---" * len(names) + "|")
