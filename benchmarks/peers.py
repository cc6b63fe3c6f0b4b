"""Builds the environment of the programs that veloflow is timed against."""

import os
import shutil
import subprocess
from pathlib import Path

PREFIX = Path(__file__).parent / ".peers"
# Installed in this order: velocyto's setup script imports numpy and Cython.
STEPS = [
    ["deepvelo==0.2.8", "numpy<1.24", "pandas<2", "setuptools<70", "tensorboard"],
    ["numpy<1.24", "cython", "wheel", "pysam", "loompy"],
    ["--no-build-isolation", "numpy<1.24", "velocyto==0.17.17"],
]


def build(name: str, python: str, steps: list[list[str]]) -> Path:
    """The `bin` folder of an environment, which is made on first use."""
    prefix = PREFIX / name
    finished = prefix / "finished"
    if not finished.exists():
        shutil.rmtree(prefix, ignore_errors=True)
        conda = shutil.which("micromamba") or shutil.which("mamba") or "conda"
        create = [conda, "create", "-q", "-y", "-p", str(prefix), "-c", "conda-forge"]
        subprocess.run([*create, f"python={python}", "pip"], check=True)
        for packages in steps:
            pip = [str(prefix / "bin/python"), "-m", "pip", "install", "-q"]
            subprocess.run([*pip, *packages], check=True, env=os.environ | {"PYTHONPATH": ""})
        finished.touch()
    return prefix / "bin"


def published() -> Path:
    """The DeepVelo package and velocyto, which need Python 3.9."""
    return build("published", "3.9", STEPS)


if __name__ == "__main__":
    print(published())
