"""Running the papers' configs as a user does, with nothing fetched from outside."""

import os
import subprocess
import sys

import yaml
from stand_ins import CONFIG, GENES, NAMED

ROOT = CONFIG.parents[1]


def run(folder, *arguments, config=CONFIG, fails=False, **changes):
    """What `snakemake --configfile config changes arguments` printed."""
    (folder / "sets.gmt").write_text(
        "".join(
            "\t".join([f"{kind} set {size}", "", *GENES[start : start + size]]) + "\n"
            for kind, start in (("neuron", 0), ("immune", 30), ("developmental", 60))
            for size in (15, 20, 25)
        )
    )
    (folder / "factors.txt").write_text("\n".join(NAMED))
    own_lists = {"gene_sets": ["sets.gmt"], "transcription_factors": "factors.txt"}
    (folder / "changes.yaml").write_text(yaml.safe_dump(own_lists | changes))
    start = [sys.executable, "-m", "veloflow.cli", "run", "--cores", "1"]
    done = subprocess.run(
        [*start, "--configfile", config, "changes.yaml", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT / "workflow/scripts")},
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    assert bool(done.returncode) == fails, done.stdout[-5000:]
    return done.stdout
