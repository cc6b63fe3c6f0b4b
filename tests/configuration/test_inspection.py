from pathlib import Path

import pytest
import yaml

from veloflow.configuration.expectations import expectations
from veloflow.configuration.project import load_project
from veloflow.inspection import inspect_dataset
from veloflow.simulation import simulate

SCHEMAS = Path(__file__).parents[2] / "workflow/schemas"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    adata = simulate(cells=60, genes=40)
    adata.write_h5ad("x.h5ad")
    adata.obs["cell_type"].rename("Final Label").to_csv("cells.csv")
    Path("other.gmt").write_text("set\tof another species\tABC1\tABC2\n")
    Path("x.bam").touch()
    Path("reads.csv").write_text("dataset,sample,bam\nx,s,x.bam\n")


def problems(entry, **config):
    given = {"datasets": {"x": yaml.safe_load(entry)}} | config
    project = load_project(given, schemas=SCHEMAS, config_files=[], demo=Path())
    assert project.problems == []
    return inspect_dataset(**expectations(project, "x", on_cluster=False))[1]


def test_a_right_data_set_has_no_problems():
    entry = "{counts: x.h5ad, metadata: cells.csv, cell_type: final_label, checks: {root: stem}}"
    assert problems(entry) == []


def test_every_setting_that_names_something_is_checked():
    found = problems("""
        counts: x.h5ad
        cell_type: cell_type
        embedding: tsne
        gene_sets: [other.gmt]
        transitions: [[stem, Progenitors]]
        fates: {terminal_states: [fate1]}
        checks: {root: Stem, sampling_time: time}
        preprocess: {representation: scvi, keep_cell_types: [stem, tumour]}
    """)
    assert {problem.split(":")[0] for problem in found[:-1]} == {
        *("embedding", "transitions", "fates.terminal_states", "checks.root"),
        *("checks.sampling_time", "preprocess.representation", "preprocess.keep_cell_types"),
    }
    assert "None of the 2 genes in other.gmt" in found[-1]


def test_cell_types_need_their_column():
    (problem,) = problems("{counts: x.h5ad, transitions: [[stem, progenitor]]}")
    assert "Name their column under `cell_type`" in problem


def test_labels_are_checked_before_reads_are_counted():
    entry = "{metadata: cells.csv, cell_type: Final Label, transitions: [[stem, projenitor]]}"
    (problem,) = problems(entry, samples="reads.csv")
    assert "Did you mean 'progenitor'?" in problem
