from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import spearmanr

import veloflow
from veloflow.edges import unit
from veloflow.simulation import simulate
from veloflow.trust.verdict import Measurements, decide


def judged(adata):
    adata.obsm["X_umap"] = np.zeros((adata.n_obs, 2))
    veloflow.preprocess(adata, cell_type="cell_type")
    veloflow.velocity(adata, epochs=30)
    return veloflow.verdict(adata)


def test_moving_cells_are_trusted(fitted_tree):
    verdict = veloflow.verdict(fitted_tree)
    assert verdict["trust"] == "high"
    assert min(verdict["clusters"].values()) > 0.5


def test_at_most_one_of_twenty_resting_populations_is_trusted_at_all():
    populations = (
        simulate("resting", cells=300 + 40 * n, lineages=1 + n % 5, depth=0.5 + n % 3, seed=100 + n)
        for n in range(20)
    )
    assert sum(judged(adata)["trust"] != "none" for adata in populations) <= 1


@pytest.mark.parametrize("topology", ["tree", "cycle", "unconnected"])
def test_shuffled_unspliced_counts_get_no_trust(topology):
    adata = simulate(topology, cells=500, seed=5)
    adata.layers["unspliced"] = adata.layers["unspliced"][np.random.default_rng(0).permutation(500)]
    verdict = judged(adata)
    assert verdict["trust"] == "none"
    assert "unrelated" in verdict["reasons"][0]
    assert adata.obs["confidence"].max() == 0


@pytest.mark.parametrize("topology", ["tree", "resting_and_moving", "converging"])
def test_confidence_ranks_cells_by_their_true_error(topology):
    adata = simulate(topology, seed=31)
    judged(adata)
    genes = adata.var["velocity_genes"].to_numpy()
    found, true = (unit(adata.layers[name][:, genes]) for name in ("velocity", "true_velocity"))
    assert spearmanr(adata.obs["confidence"], (found * true).sum(axis=1)).statistic > 0.4


@pytest.mark.parametrize(
    ("change", "trust", "words"),
    [
        ({}, "high", "runs ahead"),
        ({"unspliced_share": 0.03}, "low", "3% of the counts are unspliced"),
        ({"unspliced_share": 0.86}, "low", "86% of the counts are unspliced"),
        ({"sample_mixing": 0.05}, "low", "samples do not mix"),
        ({"genes": 100}, "low", "Only 100 genes"),
        ({"lead_score": 5.0}, "low", "signal is weak"),
        ({"following_share": 0.7}, "low", "Only 70%"),
        ({"following_share": 0.5}, "none", "only 50% of this method's arrows"),
        ({"lead_score": 1.0, "unspliced_share": 0.03}, "none", "3% of the counts"),
    ],
)
def test_each_doubt_is_put_in_words(change, trust, words):
    found, reasons = decide(replace(Measurements(50, 15, 0.9, 0.95, 1, 2000, 0.2, 1), **change))
    assert found == trust
    assert words in " ".join(reasons)


@pytest.mark.parametrize(
    ("settings", "unspliced", "words"),
    [({"batches": 2, "depth": 30}, 1, "do not mix"), ({}, 0.08, "of the counts are unspliced")],
)
def test_doubts_about_the_data_reach_the_verdict(settings, unspliced, words):
    adata = simulate(**settings)
    adata.layers["unspliced"] = adata.layers["unspliced"] * unspliced
    verdict = judged(adata)
    assert verdict["trust"] == "low"
    assert words in " ".join(verdict["reasons"])
