import anndata
import numpy as np
import pytest

import veloflow
from veloflow import fields
from veloflow.errors import InputError
from veloflow.fate_mapping import mapping
from veloflow.fate_mapping.absorption import IllConditionedError
from veloflow.fate_mapping.states import name_states
from veloflow.simulation import simulate
from veloflow.simulation.gene_lists import write_gene_lists


def with_velocity(adata):
    adata.obsm.setdefault("X_umap", np.random.default_rng(0).normal(size=(adata.n_obs, 2)))
    veloflow.preprocess(adata, cell_type="cell_type")
    veloflow.velocity(adata)
    return adata


@pytest.fixture(scope="module")
def tree():
    return with_velocity(simulate("tree", cells=900, lineages=2, seed=1))


def notes(adata):
    return " ".join(fields.record(adata)["fates"]["notes"])


def test_a_tree_gives_its_fates_drivers_and_pathways(tree, tmp_path):
    table = veloflow.fates(tree)
    assert list(table["lineage"].unique()) == ["fate1 late", "fate2 late"]
    assert table["probability"].min() >= 0
    np.testing.assert_allclose(table.groupby("cell")["probability"].sum(), 1)
    likeliest = np.array(["fate1", "fate2"])[tree.obsm["fate_probabilities"].argmax(axis=1)]
    branched = tree.obs["true_lineage"] != "trunk"
    assert (likeliest == tree.obs["true_lineage"])[branched].mean() > 0.85

    write_gene_lists(tree.raw.var, tmp_path / "sets.gmt", tmp_path / "factors.txt")
    veloflow.drivers(tree, transcription_factors=tmp_path / "factors.txt")
    pathways = veloflow.enrichment(tree, gene_sets=tmp_path / "sets.gmt")
    assert set(pathways["lineage"]) == {"fate1 late", "fate2 late"}
    assert (pathways["lineage"].str[:5] == pathways["name"].str[:5]).all()
    tree.write_h5ad(tmp_path / "saved.h5ad")


def test_cell_types_only_name_the_states(tree):
    unlabelled = tree.copy()
    unlabelled.obs["cell_type"] = "a/b"
    unlabelled.obs["cell_type"] = unlabelled.obs["cell_type"].astype("category")
    assert list(veloflow.fates(unlabelled)["lineage"].unique()) == ["a/b", "a/b 2"]
    veloflow.fates(tree)
    np.testing.assert_allclose(*(np.sort(x.obsm["fate_probabilities"]) for x in (tree, unlabelled)))


def test_a_numbered_name_does_not_pose_as_another_cell_type(tree):
    types = tree.obs["cell_type"].cat.rename_categories({"stem": "T", "progenitor": "T 2"})
    stem = np.flatnonzero(types == "T")
    assert list(name_states(types, [stem[:5], stem[5:]])) == ["T", "T 3"]


def test_named_states_are_used_and_a_misspelt_one_is_refused(tree):
    veloflow.fates(tree, terminal_states=["fate2 late", "fate1 early"])
    states = tree.obs.dropna(subset="terminal_state")
    assert set(states["terminal_state"]) == {"fate2 late", "fate1 early"}
    assert list(states["terminal_state"]) == list(states["cell_type"])
    with pytest.raises(InputError, match="Did you mean 'fate1 late'"):
        veloflow.fates(tree, terminal_states=["fate1 lat"])


def test_a_lineage_of_a_few_cells_gets_a_result(tree):
    rare = tree.copy()
    rare.obs["cell_type"] = rare.obs["cell_type"].cat.add_categories("rare")
    rare.obs.loc[rare.obs["true_time"].nsmallest(3).index, "cell_type"] = "rare"
    table = veloflow.fates(rare, terminal_states=["fate1 late", "fate2 late", "rare"])
    np.testing.assert_allclose(table.groupby("cell")["probability"].sum(), 1)
    assert "rare is the likeliest fate of only" in notes(rare)
    assert "rare" in set(veloflow.drivers(rare)["lineage"])


def test_a_missing_end_that_traps_the_walk_still_gives_valid_probabilities(tree):
    table = veloflow.fates(tree, terminal_states=["stem", "fate1 late"], velocity_weight=0.99)
    assert table["probability"].min() >= 0
    np.testing.assert_allclose(table.groupby("cell")["probability"].sum(), np.ones(tree.n_obs))
    assert "weight was lowered" in notes(tree)


def test_a_solve_that_never_passes_gives_a_reason_and_no_numbers(tree, monkeypatch):
    def fail(*_):
        raise IllConditionedError

    monkeypatch.setattr(mapping, "absorption", fail)
    assert veloflow.fates(tree).empty
    assert "No valid probabilities" in notes(tree)


def test_one_lineage_beside_resting_cells():
    adata = with_velocity(simulate("resting_and_moving", cells=800, lineages=1, seed=1))
    table = veloflow.fates(adata)
    assert table[["lineage", "probability"]].drop_duplicates().to_numpy().tolist() == [
        ["fate1 late", 1]
    ]
    resting = adata.obs_names[adata.obs["cell_type"] == "resting1"]
    assert set(adata.obs_names) - set(table["cell"]) == set(resting)
    assert f"{len(resting)} cells are not connected" in notes(adata)
    assert veloflow.drivers(adata)["correlation"].iloc[0] > 0.5


def test_a_loop_has_no_fate_and_the_later_stages_finish(tmp_path):
    adata = with_velocity(simulate("cycle", cells=600, seed=1))
    assert veloflow.fates(adata).empty
    assert "No terminal state was found" in notes(adata)
    write_gene_lists(adata.raw.var, tmp_path / "sets.gmt", tmp_path / "factors.txt")
    assert veloflow.drivers(adata, transcription_factors=tmp_path / "factors.txt").empty
    assert veloflow.enrichment(adata, gene_sets=tmp_path / "sets.gmt").empty
    adata.write_h5ad(tmp_path / "saved.h5ad")


def test_pancreas_has_its_known_fates_and_markers(reference_data):
    adata = with_velocity(anndata.read_h5ad(reference_data / "cases" / "pancreas.h5ad"))
    veloflow.fates(adata)
    table = veloflow.drivers(adata)
    top = table[table["rank"] <= 30].groupby("lineage")["gene"].agg(set)
    assert top["Alpha"] >= {"Gcg", "Arx"}
    assert top["Beta"] >= {"Ins1", "Ins2", "Pdx1"}
    assert "Ghrl" in top["Epsilon"]
    assert not set(table["gene"]) <= set(adata.var_names)
