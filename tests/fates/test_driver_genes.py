import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import veloflow
from veloflow.driver_genes import correlation

TIME = np.tile(np.linspace(0, 1, 100), 2)
IN_COMMON_FATE = np.repeat([True, False], 100)
LATE = (2 * TIME - 1).clip(0)
GENES = {
    "Progenitor": 1 - LATE,
    "CommonFate": LATE * IN_COMMON_FATE,
    "RareFate": LATE * ~IN_COMMON_FATE,
    "AnyFate": TIME,
    "Constant": np.full(200, 0.1),
}


@pytest.fixture
def adata():
    """Two fates, of which progenitors are far likelier to take the first."""
    cells = pd.DataFrame({"velocity_pseudotime": TIME}, index=[f"c{n}" for n in range(200)])
    adata = anndata.AnnData(obs=cells, uns={"veloflow": {"verdict": {"trust": "low"}}})
    genes = pd.DataFrame(GENES)
    adata.raw = anndata.AnnData(sparse.csr_matrix(genes), var=pd.DataFrame(index=genes.columns))
    common = 0.9 + LATE * (IN_COMMON_FATE - 0.9)
    adata.obsm["fate_probabilities"] = np.column_stack([common, 1 - common])
    adata.uns["veloflow"]["fates"] = {"lineages": ["common", "rare"]}
    return adata


def best(table):
    return dict(table.loc[table["rank"] == 1].iloc[:, :2].to_numpy())


def test_commitment_finds_the_common_fates_genes_where_probability_finds_the_progenitors(adata):
    assert best(veloflow.drivers(adata)) == {"common": "CommonFate", "rare": "RareFate"}
    assert best(veloflow.drivers(adata, against="probability"))["common"] == "Progenitor"


@pytest.mark.parametrize("against", ["commitment", "probability"])
def test_a_lone_fate_follows_pseudotime(adata, against):
    adata.obsm["fate_probabilities"] = np.ones((200, 1))
    adata.uns["veloflow"]["fates"] = {"lineages": ["only"]}
    top = veloflow.drivers(adata, against=against).iloc[0]
    assert (top["gene"], top["correlation"]) == ("AnyFate", pytest.approx(1))


def test_the_table_marks_factors_and_trust_and_leaves_constant_genes_out(adata, tmp_path):
    (tmp_path / "factors.txt").write_text("RAREFATE\n")
    table = veloflow.drivers(adata, transcription_factors=tmp_path / "factors.txt")
    assert set(table["gene"]) == set(GENES) - {"Constant"}
    assert set(table.loc[table["transcription_factor"], "gene"]) == {"RareFate"}
    assert set(table.iloc[:, -1]) == {"low"}


def test_each_branch_has_drivers_from_its_own_cells(adata):
    branches = pd.DataFrame(
        {"cell": adata.obs_names, "branch": np.where(IN_COMMON_FATE, "a", "b"), "pseudotime": LATE}
    )
    branches.loc[:4, "branch"] = "too few"
    table = veloflow.drivers(adata, branches=branches.sample(frac=1, random_state=0))
    assert best(table) == {"a": "CommonFate", "b": "RareFate"}


@given(st.integers(0, 999), st.integers(8, 60))
def test_correlations_in_blocks_equal_numpys(monkeypatch, seed, count):
    monkeypatch.setattr(correlation, "_BLOCK_CELLS", 7)
    rng = np.random.default_rng(seed)
    dense = (rng.random((60, 4)) * (rng.random((60, 4)) < 0.9)).astype(np.float32)
    cells, traits = rng.permutation(60)[:count], rng.normal(size=(count, 2))
    found = correlation.correlate(sparse.csr_matrix(dense), cells, traits)
    np.testing.assert_allclose(found, np.corrcoef(dense[cells].T, traits.T)[:4, 4:], atol=1e-10)
