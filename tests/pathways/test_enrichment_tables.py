import socket
from math import comb

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy.stats import hypergeom

import veloflow
from veloflow import fields
from veloflow.errors import InputError
from veloflow.pathways.themes import classify

SYMBOLS = np.array([f"Gene{n}" for n in range(400)])
SETS = {
    "neuron differentiation": range(20),
    "axon guidance": range(5, 25),
    "T cell activation": range(385, 400),
    "scattered": range(0, 400, 20),
    "too small": range(3),
}


def write_gmt(path, names=SYMBOLS, sets=SETS):
    lines = (
        "\t".join([f"GO:{n}", name, *names[list(genes)], "NotInTheData"])
        for n, (name, genes) in enumerate(sets.items())
    )
    path.write_text("\n".join(lines))
    return path


def ranked(genes=SYMBOLS, by="lineage"):
    table = pd.DataFrame({"rank": range(1, 401), "correlation": np.linspace(0.9, -0.9, 400)})
    both = [table.assign(gene=genes, **{by: "up"}), table.assign(gene=genes[::-1], **{by: "down"})]
    return pd.concat(both, ignore_index=True).assign(trust="low")


def enrich(gmt, var=None, **settings):
    adata = anndata.AnnData(var=pd.DataFrame(index=SYMBOLS) if var is None else var)
    settings = {"drivers": ranked(adata.var_names[:400]), "top_genes": 40} | settings
    veloflow.enrichment(adata, gene_sets=gmt, **settings)
    return adata


def result(adata, name="enrichment"):
    return fields.record(adata)[name]


@pytest.mark.parametrize("test", ["calibrated", "ordered", "over_representation", "gsea"])
def test_each_test_finds_the_planted_sets_without_a_network(tmp_path, monkeypatch, test):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("used the network"))
    table = result(enrich(write_gmt(tmp_path / "go.gmt"), test=test)).set_index("name")
    assert table["lineage"].to_dict() == {
        "neuron differentiation": "up",
        "axon guidance": "up",
        "T cell activation": "down",
    }
    assert table.loc["axon guidance", "genes"] == ",".join(SYMBOLS[5:25])
    assert table.iloc[:, -1].tolist() == ["low"] * 3


def test_over_representation_is_against_the_genes_tested(tmp_path):
    var = pd.DataFrame(index=[*SYMBOLS, *(f"Untested{n}" for n in range(999))])
    adata = enrich(write_gmt(tmp_path / "go.gmt"), var, test="over_representation")
    p_value = result(adata).set_index("name").loc["axon guidance", "p_value"]
    assert p_value == pytest.approx(hypergeom.sf(19, 400, 20, 40), rel=1e-9, abs=0)


def test_each_branch_is_tested_against_its_own_genes(tmp_path):
    table = ranked(by="branch")
    table = table[(table["branch"] == "down") | (table["rank"] <= 200)]
    adata = enrich(write_gmt(tmp_path / "go.gmt"), drivers=table, test="ordered")
    p_values = result(adata, "branch_enrichment").set_index("name")["p_value"]
    assert p_values["neuron differentiation"] == pytest.approx(1 / comb(200, 20), rel=1e-9, abs=0)
    assert p_values["T cell activation"] == pytest.approx(1 / comb(400, 15), rel=1e-9, abs=0)


def test_the_map_links_sets_that_share_genes(tmp_path):
    links = result(enrich(write_gmt(tmp_path / "go.gmt")), "enrichment_map")
    assert links[["lineage", "name_a", "name_b"]].to_numpy().tolist() == [
        ["up", "neuron differentiation", "axon guidance"]
    ]
    assert links["similarity"].item() == pytest.approx((15 / 25 + 15 / 20) / 2)


def test_branches_and_classes_label_the_rows(tmp_path):
    adata = enrich(
        write_gmt(tmp_path / "go.gmt"),
        drivers=ranked(by="branch"),
        classes={"Neurogenesis": ["neuro", "AXON"]},
    )
    table = result(adata, "branch_enrichment")
    assert table["branch"].tolist() == ["up", "up", "down"]
    assert table["class"].tolist() == ["Neurogenesis", "Neurogenesis", "other"]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("REACTOME_T_CELL_RECEPTOR", "immune"),
        ("T-cell differentiation", "immune"),
        ("fat cell differentiation", "development"),
        ("dedifferentiation", "other"),
    ],
)
def test_the_first_class_with_a_keyword_at_a_words_start_wins(name, expected):
    assert classify(name, {"immune": ["T cell"], "development": ["differentiat"]}) == expected


@pytest.mark.parametrize("form", ["upper case", "symbols", "ids", "ids of another version"])
def test_ids_and_letter_case_give_the_same_pathways(tmp_path, form):
    ids = np.array([f"ENSMUSG{n:011}" for n in range(400)])
    var = pd.DataFrame({"symbol": SYMBOLS}, index=np.char.add(ids, ".4"))
    names = {
        "upper case": np.char.upper(SYMBOLS),
        "symbols": SYMBOLS,
        "ids": ids,
        "ids of another version": np.char.add(ids, ".12"),
    }
    clean = enrich(write_gmt(tmp_path / "go.gmt"))
    other = enrich(write_gmt(tmp_path / "go.gmt", names[form]), var)
    pd.testing.assert_frame_equal(*(result(x).drop(columns="genes") for x in (clean, other)))
    listed = len(set().union(*SETS.values()))
    assert result(other, "gene_set_overlap").to_numpy().tolist() == [
        ["go", 5, 4, listed + 1, listed]
    ]


def test_sets_that_share_no_gene_with_the_data_are_refused(tmp_path):
    var = pd.DataFrame(index=[f"ENSG{n:011}" for n in range(400)])
    with pytest.raises(InputError, match=r"None of the \d+ genes in .*go\.gmt.*`symbol`"):
        enrich(write_gmt(tmp_path / "go.gmt"), var)


@pytest.mark.parametrize(
    "settings", [{}, {"min_size": 300}, {"drivers": ranked().head(0)}, {"test": "gsea"}]
)
def test_no_pathway_is_a_result(tmp_path, settings):
    full = enrich(write_gmt(tmp_path / "go.gmt"))
    empty = enrich(write_gmt(tmp_path / "go.gmt", sets={"a": range(150, 250, 9)}), **settings)
    for name in ("enrichment", "enrichment_map"):
        assert result(empty, name).empty
        assert list(result(empty, name)) == list(result(full, name))
    empty.write_h5ad(tmp_path / "saved.h5ad")
