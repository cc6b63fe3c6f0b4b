"""The default method on the public cases, scored by the judge that comes with them."""

import runpy

import anndata
import numpy as np
import pytest

import veloflow
from veloflow.edges import unit

LEAST = {
    "pancreas": {"direction_2d": 0.60, "direction_genes": 0.45},
    "pancreas_small": {"direction_2d": 0.70, "direction_genes": 0.52},
    "velosim_tree_a": {"forward": 0.97},
    "velosim_tree_b": {"forward": 0.97},
    "sim_tree": {"truth_cosine": 0.92},
    "sim_cycle": {"truth_cosine": 0.90},
}


@pytest.fixture(scope="module")
def judge(reference_data):
    return runpy.run_path(reference_data.parent / "tools/judge.py")["judge"]


def counts_alone(case, order=slice(None)):
    layers = {"spliced": case.layers["spliced"], "unspliced": case.layers["unspliced"][order]}
    return anndata.AnnData(obs=case.obs[[]], var=case.var[[]], layers=layers)


def estimated(adata, seed=0):
    veloflow.preprocess(adata, seed=seed)
    veloflow.velocity(adata, seed=seed)
    return adata


@pytest.mark.parametrize("name", LEAST)
def test_accuracy_trust_and_agreement_of_seeds(reference_data, judge, name):
    case = anndata.read_h5ad(reference_data / f"cases/{name}.h5ad")
    results = [estimated(counts_alone(case), seed) for seed in range(3)]
    for result in results:
        report = judge(case, result)
        assert all(report[score] >= least for score, least in LEAST[name].items()), report
        assert report["wrong_way"] == []
        assert report["cells"] >= 0.99
        assert report["genes"] >= 200
        assert veloflow.verdict(result)["trust"] == "high"
    genes = results[0].var["velocity_genes"].to_numpy()
    first, *others = (unit(result.layers["velocity"][:, genes]) for result in results)
    assert min((first * other).sum(axis=1).mean() for other in others) >= 0.97


def test_dyngen_is_right_or_doubted(reference_data, judge):
    case = anndata.read_h5ad(reference_data / "cases/dyngen.h5ad")
    result = estimated(counts_alone(case))
    assert judge(case, result)["forward"] >= 0.75 or veloflow.verdict(result)["trust"] != "high"


@pytest.mark.parametrize("name", ["sim_steady", "pancreas_small", "velosim_tree_a", "dyngen"])
def test_resting_and_shuffled_cases_get_no_trust(reference_data, name):
    case = anndata.read_h5ad(reference_data / f"cases/{name}.h5ad")
    order = slice(None) if name == "sim_steady" else np.random.default_rng(0).permutation(len(case))
    assert veloflow.verdict(estimated(counts_alone(case, order)))["trust"] == "none"
