import contextlib

import numpy as np
import pandas as pd
import pytest
from count_files import barcodes, make_counts, save_h5ad, save_loom
from hypothesis import given, settings
from hypothesis import strategies as st

from veloflow import ledger
from veloflow.counts import load_dataset
from veloflow.counts.barcodes import match_cells
from veloflow.errors import InputError

# Two libraries of 40 cells, which share six barcodes.
CELLS = pd.DataFrame(
    {
        "sample": ["day1"] * 40 + ["day10"] * 40,
        "number": [1] * 40 + [2] * 40,
        "barcode": barcodes(74)[:40] + barcodes(74)[34:],
        "type": [f"type {number % 7}" for number in range(80)],
        "UMAP_1": np.arange(80) / 4,
        "UMAP_2": -np.arange(80) / 8,
    }
)


def ids(pattern, cells=CELLS):
    return [pattern.format(**row) for row in cells.to_dict("records")]


@pytest.fixture(scope="module")
def loom(tmp_path_factory):
    counts = make_counts(80, ids=ids("{sample}:{barcode}x"))
    return save_loom(counts, tmp_path_factory.mktemp("counts") / "both.loom")


def seurat_table(path, pattern, cells=CELLS, columns=(), **options):
    shuffled = cells.sample(frac=1, random_state=0)
    table = shuffled[["type", "UMAP_1", "UMAP_2", *columns]].set_axis(ids(pattern, shuffled))
    table.to_csv(path, **options)
    return path


@pytest.mark.parametrize(
    ("pattern", "options"),
    [
        ("{sample}:{barcode}x", {}),
        ("{sample}_{barcode}-1", {}),
        ("{barcode}-1_{number}", {}),
        ("{barcode}-{number}", {"index_label": "Barcode"}),
        ("library.{number}_{barcode}", {}),
        ("{barcode}-1", {"columns": ["sample"]}),
        ("{barcode}-1_{number}", {"sep": ";", "decimal": ",", "encoding": "utf-8-sig"}),
        ("{barcode}-1_{number}", {"sep": "\t", "index_label": False}),
        ("{barcode}-1_{number}", {"sep": " ", "index_label": False, "quoting": 2}),
    ],
)
def test_each_cell_gets_its_own_row(loom, tmp_path, pattern, options):
    table = seurat_table(tmp_path / "cells.csv", pattern, **options)
    adata = load_dataset(loom, table, "type")
    assert list(adata.obs_names) == ids("{sample}:{barcode}x")
    assert list(adata.obs["type"]) == list(CELLS["type"])
    assert np.array_equal(adata.obsm["X_umap"], CELLS[["UMAP_1", "UMAP_2"]])
    assert adata.uns["veloflow"]["metadata_match_rate"] == 1


@pytest.mark.parametrize(
    ("pattern", "listed"),
    [
        ("{barcode}-1_{number}", [*range(2, 37), *range(44, 80)]),
        ("{barcode}-1", range(40, 80)),
    ],
)
def test_cells_that_the_table_lacks_are_dropped_and_counted(loom, tmp_path, pattern, listed):
    cells = CELLS.iloc[list(listed)]
    adata = load_dataset(loom, seurat_table(tmp_path / "kept.csv", pattern, cells), "type")
    assert list(adata.obs_names) == ids("{sample}:{barcode}x", cells)
    assert list(adata.obs["type"]) == list(cells["type"])
    loss = ledger.table(adata).iloc[1]
    assert (loss["lost"], loss["remaining"]) == (80 - len(cells), len(cells))
    assert "kept.csv" in loss["reason"]


def test_a_sample_that_the_counts_lack_lends_no_labels(tmp_path):
    counts = save_h5ad(make_counts(37, ids=ids("{barcode}", CELLS[:37])), tmp_path / "day1.h5ad")
    table = seurat_table(tmp_path / "cells.csv", "{barcode}-1_{number}")
    assert list(load_dataset(counts, table, "type").obs["type"]) == list(CELLS["type"][:37])


def test_a_table_with_two_libraries_and_counts_with_cell_rangers_ids(tmp_path):
    second = CELLS[40:]
    counts = save_h5ad(make_counts(ids=ids("{barcode}-1", second)), tmp_path / "day10.h5ad")
    table = seurat_table(tmp_path / "aggregated.csv", "{barcode}-{number}")
    assert list(load_dataset(counts, table, "type").obs["type"]) == list(second["type"])


@pytest.mark.parametrize(
    ("pattern", "cells", "cause"),
    [
        ("{barcode}-1", CELLS, "two rows for"),
        ("{barcode}-1", CELLS.drop_duplicates("barcode"), "occurs in several samples"),
        ("{sample}_{barcode}", CELLS.assign(sample=CELLS["sample"][::-1].array), "sample names"),
        ("{barcode}", CELLS.assign(barcode=barcodes(80, seed=5)), r"only 0 of its 80 rows \(0%\)"),
    ],
)
def test_doubtful_joins_are_refused(loom, tmp_path, pattern, cells, cause):
    with pytest.raises(InputError, match=rf"cells\.csv.*{cause}"):
        load_dataset(loom, seurat_table(tmp_path / "cells.csv", pattern, cells), "type")


def test_labels_and_coordinates_in_two_tables(loom, tmp_path):
    named = CELLS.set_axis(ids("{barcode}-1_{number}"))
    named[["type"]].to_csv(tmp_path / "types.csv")
    named[["UMAP_2", "UMAP_1"]][::-1].to_csv(tmp_path / "umap.csv")
    adata = load_dataset(loom, [tmp_path / "types.csv", tmp_path / "umap.csv"], "type")
    assert list(adata.obs["type"]) == list(CELLS["type"])
    assert np.array_equal(adata.obsm["X_umap"], CELLS[["UMAP_1", "UMAP_2"]])


def test_numeric_missing_and_odd_labels_are_text(tmp_path):
    adata = make_counts(4, ids=["001", "NA", "1", "cell 4"])
    adata.obs["cluster"] = [10.0, 2.0, np.nan, 2.0]
    counts = save_h5ad(adata, tmp_path / "x.h5ad")
    labels = load_dataset(counts, cell_type="cluster").obs["cluster"]
    assert list(labels) == ["10", "2", "unlabelled", "2"]
    assert list(labels.cat.categories) == ["2", "10", "unlabelled"]
    (tmp_path / "t.csv").write_text("Cell ID,Cell Type\n1,007\nNA,=A1\n001,<b>T/NK\ncell 4,\n")
    labels = load_dataset(counts, tmp_path / "t.csv", "cell_type").obs["cell_type"]
    assert list(labels) == ["<b>T/NK", "=A1", "007", "unlabelled"]


def test_misspelt_names_get_the_nearest(loom, tmp_path):
    table = seurat_table(tmp_path / "cells.csv", "{sample}_{barcode}")
    with pytest.raises(InputError, match=r"no column 'typ'.*Did you mean 'type'"):
        load_dataset(loom, table, "typ")


ID = st.text("ACGT", min_size=8, max_size=8).flatmap(
    lambda barcode: st.sampled_from(["{}", "a:{}x", "b:{}x", "a_{}-1", "{}-1_2", "(\n"]).map(
        lambda pattern: pattern.format(barcode)
    )
)


@settings(max_examples=100)
@given(st.lists(ID, min_size=1, max_size=8, unique=True), st.lists(ID, min_size=1, max_size=8))
def test_a_join_never_crosses_barcodes_or_uses_a_row_twice(cells, rows):
    def barcode(name):
        return "".join(letter for letter in name if letter in "ACGT")

    with contextlib.suppress(InputError):
        found = match_cells(pd.Series("", cells), pd.Series("", rows), "table")
        pairs = [(cell, row) for cell, row in zip(cells, found, strict=True) if row >= 0]
        assert all(barcode(cell) == barcode(rows[row]) for cell, row in pairs)
        assert len({row for _, row in pairs}) == len(pairs)
