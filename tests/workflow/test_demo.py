"""The demo from reads to report, and what a change to it reruns."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml
from running import ROOT, rules_to_run, snakemake

from veloflow.counts import read_counts
from veloflow.files import read_table
from veloflow.h5ad import read_h5ad
from veloflow.simulation import simulate

LINEAGES = ["fate1", "fate2", "fate3"]
LATER_STAGES = {"trajectories", "regulators", "fates", "drivers", "enrichment"}


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A copy of the workflow, so that its library can be edited."""
    folder = tmp_path_factory.mktemp("demo")
    for name in ("config", "envs", "profiles", "workflow"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    snakemake(folder, snakefile="Snakefile")
    return folder


@pytest.fixture(scope="module")
def truth():
    return simulate(topology="tree", cells=900, genes=500, lineages=3, seed=0)


def table(checkout, name):
    return read_table(checkout / f"results/demo/{name}.tsv")


def true_cells(checkout, truth):
    return truth.obs.set_axis(read_table(checkout / "resources/demo/cells.tsv")["cell"])


@pytest.mark.parametrize("sample", ["first", "second"])
@pytest.mark.parametrize("layer", ["spliced", "unspliced"])
def test_both_routes_count_the_simulated_molecules(checkout, truth, sample, layer):
    ids = true_cells(checkout, truth).index
    own = ids.str.startswith(sample)
    counted = read_counts(checkout / "results/demo/counts.loom")[ids[own], truth.var_names]
    pair = [x.layers[layer].toarray().ravel() for x in (counted, truth[own])]
    assert np.corrcoef(pair)[0, 1] >= 0.95


def test_the_lineages_are_recovered(checkout, truth):
    assert json.loads((checkout / "results/demo/verdict.json").read_text())["trust"] == "high"
    cells = true_cells(checkout, truth)
    trajectories = table(checkout, "deepvelo_oriented/trajectories").groupby("trajectory")
    assert list(trajectories.groups) == [f"{lineage} late" for lineage in LINEAGES]
    for _, rows in trajectories:
        true_time = cells["true_time"][rows["cell"]].to_numpy()
        assert (
            pd.Series(true_time).corr(rows["pseudotime"].reset_index(drop=True), "spearman") > 0.9
        )
    fates = table(checkout, "deepvelo_oriented/fates").pivot_table("probability", "cell", "lineage")
    late = cells["cell_type"].astype(str)[lambda names: names.str.endswith("late")]
    assert (fates.idxmax(axis=1).reindex(late.index) == late).mean() > 0.95


def test_drivers_and_pathways_are_each_lineages_own(checkout, truth):
    drivers = table(checkout, "deepvelo_oriented/drivers")
    pathways = table(checkout, "deepvelo_oriented/enrichment")
    means = truth.to_df("spliced").groupby(truth.obs["cell_type"], observed=True).mean()
    highest_end = means.filter(like="late", axis=0).idxmax()
    for lineage in LINEAGES:
        best = drivers[(drivers["lineage"] == f"{lineage} late") & (drivers["rank"] <= 10)]
        assert list(highest_end[best["gene"]]) == [f"{lineage} late"] * 10
        assert lineage in pathways[pathways["lineage"] == f"{lineage} late"]["name"].iloc[0]


def test_the_ledger_leads_from_the_counts_to_the_result(checkout):
    ledger = table(checkout, "ledger").groupby("kind")["remaining"]
    result = read_h5ad(checkout / "results/demo/deepvelo_oriented/velocity.h5ad")
    assert tuple(ledger.first()) == read_counts(checkout / "results/demo/counts.h5ad").shape
    assert tuple(ledger.last()) == result.shape
    assert "other" not in set(table(checkout, "ledger")["stage"])


def reruns(checkout, **changes):
    config = yaml.safe_load((checkout / "config/config.yaml").read_text())
    for key, value in changes.items():
        (config["datasets"]["demo"] if key == "transitions" else config)[key] = value
    (checkout / "changed.yaml").write_text(yaml.safe_dump(config))
    return rules_to_run(checkout, "--configfile", "changed.yaml", snakefile="Snakefile")


def test_a_finished_run_has_nothing_to_do(checkout):
    assert reruns(checkout) == set()


def test_an_option_of_the_report_redraws_only(checkout):
    assert reruns(checkout, report={"genes": ["gene1"]}) == {"report", "index"}


def test_a_changed_transition_does_not_retrain(checkout):
    rules = reruns(checkout, transitions=[["stem", "progenitor"]])
    assert rules == {"check_input", "score_method", "scores", "report", "index"}


def test_changes_take_effect_also_when_the_check_reruns(checkout):
    rules = reruns(checkout, transitions=[], preprocess={"neighbours": 20})
    assert rules >= {"check_input", "preprocess", "train", *LATER_STAGES}
    assert "count_reads" not in rules
    assert "count_reads" in reruns(checkout, transitions=[], reads={"nuclei": True})


def test_a_changed_module_reruns_its_stage_and_the_later_ones(checkout):
    module = checkout / "workflow/scripts/veloflow/driver_genes/ranking.py"
    source = module.read_text()
    module.write_text(f"{source}# Changed.\n")
    try:
        assert reruns(checkout) == {"drivers", "enrichment", "report", "index"}
    finally:
        module.write_text(source)
