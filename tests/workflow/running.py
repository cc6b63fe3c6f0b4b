"""Running the workflow as a user does."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[2]
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}


def command(folder, *options, snakefile=ROOT / "Snakefile"):
    start = [sys.executable, "-m", "snakemake", "--snakefile", snakefile, "--directory", folder]
    return [*map(str, [*start, "--cores", "2", *options])]


def snakemake(folder, *options, fails=False, env=None, **where):
    """What the run printed."""
    run = subprocess.run(
        command(folder, *options, **where),
        cwd=folder,
        env=ENVIRONMENT | (env or {}),
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert bool(run.returncode) == fails, run.stdout[-6000:]
    return run.stdout


def configure(folder, **config):
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def rules_to_run(folder, *options, **where):
    printed = snakemake(folder, "--dry-run", *options, **where)
    return set(re.findall(r"^(?:local)?rule (\w+):", printed, re.MULTILINE)) - {"default", "all"}
