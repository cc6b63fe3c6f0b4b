from functools import cache

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import veloflow
from veloflow.errors import InputError
from veloflow.simulation import simulate
from veloflow.simulation.lineage_truth import score_trajectories


def with_velocity(adata):
    if "X_umap" not in adata.obsm:
        adata.obsm["X_umap"] = np.random.default_rng(0).random((adata.n_obs, 2))
    veloflow.preprocess(adata, cell_type="cell_type")
    veloflow.velocity(adata)
    return adata


@cache
def simulated(topology):
    return with_velocity(simulate(topology, cells=900, genes=800))


def assert_matches_truth(adata):
    scores = score_trajectories(adata, veloflow.trajectories(adata))
    assert scores["found"] == scores["true"]
    assert scores["hamming"] >= 92
    assert scores["overlap"] >= 0.85
    assert scores["pseudotime"] >= 0.9


@pytest.mark.parametrize(
    ("topology", "names"),
    [
        ("tree", ["fate1 late", "fate2 late"]),
        ("unconnected", ["fate1 late", "fate2 late"]),
        ("converging", ["mature from source1 early", "mature from source2 early"]),
        ("resting_and_moving", ["fate1 late"]),
    ],
)
def test_simulated_lineages_are_found_and_named(topology, names):
    adata = simulated(topology)
    assert_matches_truth(adata)
    assert sorted(adata.obs["trajectory"].cat.categories) == names
    resting = adata.obs["cell_type"].str.startswith("resting")
    assert adata.obs["trajectory"].isna().equals(resting)


@pytest.mark.parametrize("case", ["velosim_tree_a", "velosim_tree_b"])
def test_velosim_trees(reference_data, case):
    path = reference_data / "cases" / f"{case}.h5ad"
    assert_matches_truth(with_velocity(anndata.read_h5ad(path)))


def test_doublets_make_no_short_cuts(reference_data):
    adata = anndata.read_h5ad(reference_data / "cases" / "velosim_tree_a.h5ad")
    rng = np.random.default_rng(0)
    partners = np.where(rng.random(adata.n_obs) < 0.04, rng.permutation(adata.n_obs), -1)
    for name in "spliced", "unspliced":
        counts = sparse.csr_array(adata.layers[name]).toarray().astype(np.float32)
        adata.layers[name] = counts + counts[partners] * (partners >= 0)[:, None]
    assert_matches_truth(with_velocity(adata))


def test_pancreas_leads_to_its_hormone_cells(reference_data):
    adata = with_velocity(anndata.read_h5ad(reference_data / "cases" / "pancreas.h5ad"))
    veloflow.trajectories(adata)
    summary = adata.uns["veloflow"]["trajectory_summary"]
    assert {"Alpha", "Beta"} <= set(summary["end"]) <= {"Alpha", "Beta", "Delta", "Epsilon"}
    assert set(summary["root"]) <= {"Ductal", "Ngn3 low EP"}
    table = veloflow.regulators(adata, reference_data / "gene_sets" / "mouse_tfs.txt")
    assert (table.loc[table["gene"] == "Neurog3", "rank"] <= 10).all()
    published = veloflow.trajectories(adata, method="published", count=3)
    assert published["trajectory"].nunique() == 3


@pytest.mark.parametrize(("topology", "closed"), [("cycle", [True]), ("resting", [])])
def test_a_cycle_is_closed_and_resting_cells_have_no_trajectory(topology, closed, tmp_path):
    adata = simulated(topology)
    veloflow.trajectories(adata)
    assert veloflow.branches(adata)["branch"].nunique() == len(closed)
    adata.write_h5ad(tmp_path / "saved.h5ad")
    summary = anndata.read_h5ad(tmp_path / "saved.h5ad").uns["veloflow"]["trajectory_summary"]
    assert summary["closed"].tolist() == closed


def test_cell_types_give_only_the_names():
    adata = simulated("tree").copy()
    named = veloflow.trajectories(adata)
    adata.obs["cell_type"] = pd.Categorical(["cell"] * adata.n_obs)
    unnamed = veloflow.trajectories(adata)
    assert unnamed[["cell", "pseudotime"]].equals(named[["cell", "pseudotime"]])
    assert unnamed["trajectory"].unique().tolist() == ["cell", "cell 2"]


@pytest.mark.parametrize(("topology", "resolution"), [("tree", None), ("unconnected", 0.01)])
def test_branches_are_apart_and_ordered(topology, resolution):
    adata = simulated(topology)
    table = veloflow.branches(adata, resolution=resolution)
    assert table["cell"].is_unique
    assert sorted(table["branch"].unique()) == ["fate1 late", "fate2 late"]
    for name, cells in adata.obs.groupby("branch", observed=True):
        assert (cells["true_lineage"] == name.split()[0]).mean() > 0.9
        assert cells["branch_pseudotime"].corr(cells["true_time"], method="spearman") > 0.95
        assert cells["branch_pseudotime"].agg(["min", "max"]).tolist() == [0, 1]


def test_a_count_is_not_silently_ignored():
    with pytest.raises(InputError, match="method: published"):
        veloflow.trajectories(simulated("tree"), count=2)


def test_scores_of_a_known_table():
    obs = pd.DataFrame({"cell_type": [*"aabbcc"], "true_time": [0, 1, 2, 3, 2, 3]}, [*"123456"])
    adata = anndata.AnnData(obs=obs, uns={"transitions": [["a", "b"], ["a", "c"]]})
    table = pd.DataFrame({"cell": [*"123"], "trajectory": "b", "pseudotime": [0, 1, 0.5]})
    assert score_trajectories(adata, table) == pytest.approx(
        {"true": 2, "found": 1, "hamming": 100 * 5 / 6 / 2, "overlap": 3 / 4 / 2, "pseudotime": 0.5}
    )
