import os
import re
import resource
import signal
import subprocess
import time
from hashlib import sha256

import pytest
from running import ENVIRONMENT, command, configure, snakemake

from veloflow.counts import read_counts, write_loom
from veloflow.simulation import simulate


@pytest.fixture(scope="module")
def cells():
    return simulate(cells=200, genes=80, true_velocity=False)


@pytest.fixture
def project(tmp_path, cells):
    """Two looms and a table of cell types."""
    write_loom(cells[:100], tmp_path / "a.loom")
    write_loom(cells[100:], tmp_path / "b.loom")
    cells.obs[["cell_type"]].to_csv(tmp_path / "cells.csv")
    configure(tmp_path, datasets={"x": {"counts": ["a.loom", "b.loom"]}})
    return tmp_path


def inputs_of(project):
    return {
        p: (sha256(p.read_bytes()).digest(), p.stat().st_mtime_ns)
        for p in project.glob("*.*")
        if p.is_file()
    }


def assert_counts_are_whole(path, cells):
    merged = read_counts(path)[cells.obs_names, cells.var_names]
    for layer in ("spliced", "unspliced"):
        assert (merged.layers[layer] != cells.layers[layer]).nnz == 0


def test_mistakes_in_config_and_files_are_listed_together(project):
    (project / "cut.loom").write_bytes((project / "a.loom").read_bytes()[:5000])
    labelled = {
        "counts": "a.loom",
        "cell_type": "cell_type",
        "transitions": [["stem", "projenitor"]],
    }
    datasets = {"x": labelled, "y": {"counts": "cut.loom"}, "z": {"counts": "bb.loom"}}
    configure(project, datasets=datasets, sed=1)
    printed = snakemake(project, "check", fails=True)
    assert "veloflow found 4 problems" in printed
    for text in ("mean 'seed'?", "mean 'progenitor'?", "cut.loom is not a whole", "mean 'b.loom'?"):
        assert text in printed
    assert "Traceback" not in printed
    assert not (project / "results").exists()


def test_a_failing_data_set_ends_in_a_message_and_spoils_no_other(project, cells):
    good = {"counts": ["a.loom", "b.loom"]}
    bad = good | {"metadata": "cells.csv", "cell_type": "cell_typo"}
    configure(project, datasets={"bad": bad, "it's $x/y": good})
    printed = snakemake(project, "counts", fails=True)
    assert re.search(r"cells\.csv. Did you mean 'cell_type'\?\nComplete log", printed)
    assert "Traceback" not in printed + (project / "logs/bad/check_input.log").read_text()
    assert not list((project / "results/bad").glob("*.*"))
    assert_counts_are_whole(project / "results/it_s _x_y/counts.loom", cells)


def test_a_data_set_that_cannot_fit_is_refused_with_the_estimate(project):
    configure(project, datasets={"x": {"counts": "a.loom"}}, memory_gb=0.5)
    printed = snakemake(project, "velocity", fails=True)
    assert "100 cells need about 1 GB of memory, and there are 0.5 GB" in printed
    assert not list(project.glob("results/**/*.h5ad"))


def test_a_rerun_finishes_after_the_disk_was_full(project, cells):
    before = inputs_of(project)

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    full = subprocess.run(
        command(project, "counts"),
        env=ENVIRONMENT,
        preexec_fn=limit_file_size,
        capture_output=True,
        text=True,
    )
    assert "There is no room to write" in full.stderr
    assert not list(project.glob("results/x/*.h5ad"))
    snakemake(project, "counts")
    assert_counts_are_whole(project / "results/x/counts.loom", cells)
    assert inputs_of(project) == before


def test_a_rerun_finishes_after_everything_was_killed(project, cells):
    run = subprocess.Popen(
        command(project, "counts"),
        env=ENVIRONMENT,
        start_new_session=True,
        stderr=subprocess.DEVNULL,
    )
    while not (project / "logs/x/merge_samples.log").exists() and run.poll() is None:
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGKILL)
    assert run.wait() == -signal.SIGKILL
    (project / "results/x/counts.h5ad").write_text("half-written")
    snakemake(project, "--unlock")
    snakemake(project, "counts")
    assert_counts_are_whole(project / "results/x/counts.loom", cells)
