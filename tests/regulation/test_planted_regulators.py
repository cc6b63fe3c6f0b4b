import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

import veloflow
from veloflow.errors import InputError
from veloflow.regulation.entropy import transfer_entropy
from veloflow.simulation.networks import simulate_network


def network_case(**settings):
    adata = simulate_network(**settings)
    adata.obsm["X_umap"] = np.zeros((adata.n_obs, 2))
    adata.obs["cell_type"] = "one"
    veloflow.preprocess(adata, cell_type="cell_type", smooth=False)
    adata.uns["veloflow"]["verdict"] = {"trust": "low"}
    return adata


def rank(adata, time=None, factors=None, **settings):
    time = adata.obs["true_time"].to_numpy() if time is None else time
    order = pd.DataFrame({"cell": adata.obs_names, "trajectory": "one", "pseudotime": time})
    factors = adata.raw.var_names[adata.raw.var["factor"]] if factors is None else factors
    return veloflow.regulators(adata, factors, trajectories=order, **settings)


@pytest.fixture(scope="module")
def planted():
    return network_case()


def test_planted_regulators_lead_and_their_links_are_true(planted):
    table = rank(planted)
    assert set(table["gene"][:5]) == set(planted.var_names[planted.var["regulator"]])
    assert table["significant"][:5].all()
    assert table["rank"].tolist() == list(range(1, 41))
    assert (table["trust"] == "low").all()
    network = planted.uns["veloflow"]["network"]
    true = planted.var.loc[network["target"], "regulated_by"].to_numpy() == network["source"]
    assert true.sum() >= 60
    assert true.mean() >= 0.95
    assert 0.15 < (network["z"] < 0).mean() < 0.5


def test_idle_factors_do_not_rank_by_expression():
    adata = network_case(genes=500, factors=200, regulators=0)
    table = rank(adata)
    level = adata[:, table["gene"]].X.toarray().mean(0)
    assert abs(spearmanr(table["rank"], level).statistic) < 0.3
    assert not table["significant"].any()


@pytest.mark.parametrize("shuffled", ["order", "unspliced"])
def test_shuffled_cells_seldom_give_a_regulator(planted, shuffled):
    adata, rng, reported = planted.copy(), np.random.default_rng(0), 0
    for _ in range(40):
        mixed = rng.permutation(adata.n_obs)
        if shuffled == "unspliced":
            adata.layers["unspliced"] = planted.layers["unspliced"][mixed]
        reported += rank(adata, mixed if shuffled == "order" else None)["significant"].any()
    assert reported <= 2


def test_a_factor_need_not_be_among_the_selected_genes(planted):
    table = rank(planted[:, 40:].copy(), max_cells=700)
    assert set(table["gene"][:5]) == {f"Gene{number}" for number in range(5)}


def test_tenet_keeps_the_strongest_links_and_ranks_by_their_number(planted):
    adata = planted[:, :60].copy()
    table = rank(adata, np.arange(adata.n_obs), method="published", links=100)
    bits = transfer_entropy(adata.X[:, :40].toarray(), adata.X.toarray())
    np.fill_diagonal(bits, -np.inf)
    strongest = bits >= np.sort(bits, axis=None)[-100]
    network = adata.uns["veloflow"]["network"]
    assert sorted(network["bits"]) == pytest.approx(sorted(bits[strongest]))
    assert table["targets"].tolist() == sorted(strongest.sum(1), reverse=True)


def test_tenet_can_keep_links_by_their_z_score(planted):
    rank(planted, method="published", links=None, max_cells=200, false_discovery_rate=0.9)
    network = planted.uns["veloflow"]["network"]
    assert len(network) > 0
    assert (network["adjusted_p"] < 0.9).all()


def test_a_short_trajectory_gives_empty_tables_that_can_be_saved(planted, tmp_path):
    adata = planted[:20].copy()
    assert rank(adata).empty
    adata.write_h5ad(tmp_path / "saved.h5ad")
    network = anndata.read_h5ad(tmp_path / "saved.h5ad").uns["veloflow"]["network"]
    assert network.columns[:2].tolist() == ["source", "target"]


def test_names_from_a_file_match_in_any_case(planted, tmp_path):
    (path := tmp_path / "factors.txt").write_text("GENE0\nGENE30\nUnknown\n")
    assert rank(planted, factors=path)["gene"].tolist() == ["Gene0", "Gene30"]


def test_mistakes_are_named(planted):
    with pytest.raises(InputError, match=r"veloflow\.trajectories"):
        veloflow.regulators(planted, ["Gene0"])
    with pytest.raises(InputError, match="Did you mean 'published'"):
        rank(planted, method="publish")
    with pytest.raises(InputError, match="Check the species"):
        rank(planted, factors=["Pax6"])
    stray = pd.DataFrame({"cell": ["nobody"], "trajectory": "one", "pseudotime": 0.0})
    with pytest.raises(InputError, match="'nobody', which the data lacks"):
        veloflow.regulators(planted, ["Gene0"], trajectories=stray)
