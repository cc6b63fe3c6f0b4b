import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from veloflow.errors import InputError
from veloflow.preprocessing.markers import type_by_markers
from veloflow.scoring.cell_cycle import cell_cycle


def population(programmes):
    """Forty cells per programme, with its genes raised fourfold. Depth varies between cells."""
    rng = np.random.default_rng(0)
    genes = [gene for genes in programmes.values() for gene in genes]
    genes = pd.Index(genes + [f"Other{n}" for n in range(500)])
    truth = np.repeat(list(programmes), 40)
    raised = np.array([genes.isin(programmes[kind]) for kind in truth])
    mean = rng.lognormal(1, 0.7, len(genes)) * np.where(raised, 4, 1)
    counts = rng.poisson(mean * rng.lognormal(0, 0.3, (len(truth), 1)))
    logged = np.log1p(counts / counts.mean(axis=1, keepdims=True))
    return anndata.AnnData(sparse.csr_matrix(logged), var=pd.DataFrame(index=genes)), truth


def test_cells_get_the_type_of_their_markers():
    markers = {kind: [f"{kind}{n}" for n in range(12)] for kind in ("Tumour", "T/NK", "Microglia")}
    expression, truth = population(markers)
    shouted = {kind: [*map(str.upper, genes), "ABSENT"] for kind, genes in markers.items()}
    types = type_by_markers(expression, shouted, seed=0)
    assert (types == truth).mean() > 0.98
    assert types.index.equals(expression.obs_names)
    with pytest.raises(InputError, match="the markers of 'B cell'"):
        type_by_markers(expression, markers | {"B cell": ["Cd79a"]}, seed=0)


def test_phases_are_found_from_mouse_symbols():
    expression, truth = population(
        {
            "G1": [],
            "S": ["Pcna", "Mcm2", "Mcm4", "Mcm5", "Mcm6", "Rrm1", "Rrm2", "Tyms", "Fen1", "Ung"],
            "G2M": ["Top2a", "Mki67", "Cdk1", "Ube2c", "Tpx2", "Aurka", "Bub1", "Cenpf", "Ttk"],
        }
    )
    table = cell_cycle(expression)
    assert list(table) == ["cell", "s_score", "g2m_score", "phase"]
    assert (table["phase"] == truth).mean() > 0.9


def test_data_without_cell_cycle_genes_gives_an_empty_table():
    assert cell_cycle(population({"a": ["Pcna"]})[0]).empty
