import json
import os
import re
import subprocess
import sys
import threading
import tomllib
from functools import partial
from hashlib import sha256
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
import yaml
from running import ROOT, configure, snakemake

import veloflow
from veloflow.cli import snakemake_options
from veloflow.counts import read_counts, write_loom
from veloflow.simulation import simulate

MODULE = """
module veloflow:
    snakefile: "http://127.0.0.1:{port}/workflow/Snakefile"
    config: config

use rule * from veloflow
"""


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def project(tmp_path):
    write_loom(simulate(cells=60, genes=40), tmp_path / "a.loom")
    configure(tmp_path, datasets={"x": {"counts": ["a.loom"]}}, seed=5)
    return tmp_path


def veloflow_command(folder, *arguments):
    return subprocess.run(
        [sys.executable, "-m", "veloflow.cli", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(ROOT / "workflow/scripts")},
        capture_output=True,
        text=True,
    )


def test_the_workflow_runs_as_a_module_from_a_web_server(project):
    handler = partial(QuietHandler, directory=ROOT)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        (project / "Snakefile").write_text(MODULE.format(port=server.server_port))
        try:
            for options in (["--dry-run", "all"], ["counts"]):
                snakemake(project, *options, snakefile="Snakefile", env={"no_proxy": "127.0.0.1"})
        finally:
            server.shutdown()
    assert read_counts(project / "results/x/counts.loom").shape == (60, 40)

    record = json.loads((project / "results/x/provenance/counts.h5ad.json").read_text())
    assert record["input_sha256"]["a.loom"] == sha256((project / "a.loom").read_bytes()).hexdigest()
    assert (record["seed"], record["settings"]["nuclei"]) == (5, False)
    assert record["versions"]["veloflow"] == veloflow.__version__
    assert {"anndata", "numpy", "python"} <= set(record["versions"])


def test_the_cluster_profile_submits_with_each_jobs_resources(project):
    qsub = project / "qsub"
    qsub.write_text(
        '#!/bin/sh\necho "$@" >>submitted\nfor job; do :; done\nsh "$job" >&2\necho 1\n'
    )
    qsub.chmod(0o755)
    snakemake(
        project,
        *("--profile", ROOT / "profiles/cluster", "--seconds-between-status-checks", "1"),
        "results/x/counts.h5ad",
        env={"PATH": f"{project}{os.pathsep}{os.environ['PATH']}"},
    )
    asked = r"-N merge_samples -l select=1:ncpus=1:mem=200\dmb:ngpus=0 -l walltime=660 "
    assert re.search(asked, (project / "submitted").read_text())
    assert read_counts(project / "results/x/counts.h5ad").shape == (60, 40)


def test_init_writes_a_project_that_run_checks_and_never_overwrites(tmp_path):
    assert "veloflow init" in veloflow_command(tmp_path, "run").stderr
    assert veloflow_command(tmp_path, "init", "mine").returncode == 0
    assert "exists already" in veloflow_command(tmp_path, "init", "mine").stderr
    simulate(cells=60, genes=40).write_h5ad(tmp_path / "mine/my_data.h5ad")
    assert veloflow_command(tmp_path, "run", "-d", "mine", "check").returncode == 0
    assert json.loads((tmp_path / "mine/results/my_data/check.json").read_text())["cells"] == 60


def test_a_target_may_follow_the_config_file_and_a_profile_is_found_by_name():
    given = ["--profile", "slurm", "--configfile", "my", "b.yaml", "counts", "velocity", "-n"]
    profile = str(ROOT / "profiles/slurm")
    moved = ["counts", "velocity", "--profile", profile, "--configfile", "my", "b.yaml", "-n"]
    assert snakemake_options(given) == moved


def versions(requirements):
    found = {}
    for requirement in requirements:
        if isinstance(requirement, dict):
            found |= versions(requirement["pip"])
        elif pin := re.match(r"([\w-]+)[>=]+(\d[\d.]*\d)", requirement):
            name = {"pytorch-cpu": "torch", "python-igraph": "igraph"}.get(pin[1], pin[1])
            found[name.removesuffix("-base")] = pin[2]
    return found


def test_every_environment_pins_the_same_versions():
    def pinned(path):
        return versions(yaml.safe_load(path.read_text())["dependencies"])

    everything = pinned(ROOT / "environment.yaml")
    for path in ROOT.glob("envs/*.yaml"):
        assert pinned(path).items() <= everything.items(), path
    package = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    required = versions(package["dependencies"] + package["optional-dependencies"]["dev"])
    del required["torch"]  # Any release from 2.11 on will do, so that users keep their own.
    assert required.items() <= everything.items()
