import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from anndata import AnnData
from report_cases import fan

import veloflow
from veloflow.errors import InputError
from veloflow.figures.style import style
from veloflow.h5ad import read_h5ad
from veloflow.reporting.index import write_index
from veloflow.reporting.results import Results, read_sample, sample_rows
from veloflow.reporting.sections import genes, methods, paths, pathways, quality
from veloflow.reporting.summary import summarise

NAMES = ["Stem", "A1", "A2", "A", "B"]
LATER = [paths.trajectories, paths.fates, genes.drivers, genes.regulators, pathways.pathways]


def results(adata, tables, **more):
    return Results("fan", adata, adata, tables, **more)


def notes(section):
    assert {block.kind for block in section.blocks} == {"note"}
    return " ".join(block.text for block in section.blocks)


@pytest.mark.parametrize("section", LATER)
def test_a_stage_left_out_differs_from_one_that_found_nothing(section):
    adata, tables = fan(NAMES, cells=100)
    assert "left out" in notes(section(results(adata, {})))
    empty = {name: table.head(0) for name, table in tables.items()}
    said = notes(section(results(adata, empty)))
    assert "left out" not in said
    assert re.match(r"No |There are no ", said)


def test_a_named_gene_without_a_portrait_gets_the_reason():
    adata, _ = fan(NAMES, cells=100)
    adata.raw = adata
    section = genes.drivers(results(adata[:, :10].copy(), {}, genes=["Gene50", "Gnee7"]))
    assert "Gene50 has no phase portrait: it is not among the genes given a velocity" in notes(
        section
    )
    assert "no such gene. Did you mean 'Gene7'?" in notes(section)


def test_methods_cite_only_what_was_run_in_order_of_mention():
    adata, tables = fan(NAMES, cells=100)
    settings = {"trajectories": {"method": "published"}}
    section = methods.methods(
        results(adata, {"trajectories": tables["trajectories"]}, settings=settings)
    )
    (text,), references = (block.paragraphs for block in section.blocks)
    assert "(seed 7)" in text
    assert "60 variable genes in 100 cells" in text
    assert list(dict.fromkeys(re.findall(r"\[(\w+)\]", text))) == list("12345")
    assert "a reimplementation of VeTra [5]" in text
    assert [line.split()[1] for line in references] == ["La", "Bergen", "Cui", "Wolf", "Weng"]


def test_each_sample_of_reads_gets_its_figure_and_rates():
    sample = {"sample": "a", "chemistry": "10xv3", "strand": "forward", "reads": 12000}
    sample |= {"mapping_rate": 0.876, "cells": 50, "median_molecules": 200.0, "notes": ["Shallow."]}
    sample["shares"] = {"spliced": 0.7, "unspliced": 0.2, "ambiguous": 0.1}
    sample["knee"] = {"rank": [1, 50, 500], "molecules": [300, 150, 1]}
    with style():
        first, note, *_ = quality.quality(results(*fan(NAMES, 100), read_samples=[sample])).blocks
    assert (first.kind, first.title, note.text) == ("picture", "Sample a", "Shallow.")
    assert first.reading.startswith("12,000 reads, with a mapping rate of 87.6%; 50 cells")


def test_the_sample_read_from_files_equals_the_one_in_memory(tmp_path):
    adata, _ = fan(NAMES, cells=5000)
    adata.obs["type"] = adata.obs["type"].cat.add_categories("Rare")
    adata.obs.loc[["cell3", "cell4999"], "type"] = "Rare"
    adata.write_h5ad(tmp_path / "velocity.h5ad")
    AnnData(adata.X * 2, var=adata.var).write_h5ad(tmp_path / "expression.h5ad")
    slim = read_h5ad(tmp_path / "velocity.h5ad")
    sample = read_sample(slim, tmp_path / "velocity.h5ad", tmp_path / "expression.h5ad")
    expected = adata[sample_rows(adata)]
    assert {"cell3", "cell4999"} < set(sample.obs_names) < set(adata.obs_names)
    np.testing.assert_array_equal(sample.layers["Mu"], expected.layers["Mu"])
    np.testing.assert_array_equal(sample.raw.X.toarray(), 2 * expected.X.toarray())


def test_the_index_links_and_compares_data_sets(tmp_path):
    summaries = {
        folder: summarise(results(*fan(NAMES, cells, trust))) | {"name": f"<{folder}>"}
        for folder, cells, trust in [("a#1", 100, "high"), ("b", 150, "none")]
    }
    write_index(summaries, tmp_path / "index.html")
    page = (tmp_path / "index.html").read_text("utf-8")
    assert re.findall(r'class="card" href="(.*?)"', page) == ["a%231/report.html", "b/report.html"]
    rows = [re.findall(r"<td.*?>(.*?)</td>", row) for row in re.findall(r"<tr>.*</tr>", page)]
    assert [unescape(text) for text in rows[2][:3]] == ["<b>", "none", "150"]
    assert rows[2][-1] == "A, B"
    assert rows[-1][1:] == ["deepvelo_oriented", "0.625"]


def test_mistakes_are_named_and_leave_no_file(tmp_path):
    adata, tables = fan(NAMES, cells=100)
    with pytest.raises(InputError, match="Did you mean 'drivers'"):
        veloflow.report(adata, tmp_path / "report.html", driver=tables["drivers"])
    with pytest.raises(InputError, match=r"Run veloflow\.velocity"):
        veloflow.report(AnnData(), tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_100_000_cells_of_30_types_stay_under_20_mb_and_load_no_heavy_library(tmp_path):
    script = (
        "import sys, veloflow; from report_cases import fan\n"
        "adata, tables = fan([f'Type {n}' for n in range(30)], cells=100_000)\n"
        "veloflow.report(adata, sys.argv[1], **tables)\n"
        "print({'scanpy', 'scvelo', 'torch', 'sklearn', 'numba'} & set(sys.modules))"
    )
    paths = [str(Path(__file__).parent), str(Path(veloflow.__file__).parents[1])]
    command = [sys.executable, "-c", f"import sys; sys.path[:0] = {paths}\n{script}"]
    done = subprocess.run(
        [*command, tmp_path / "r.html"], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "set()"
    assert (tmp_path / "r.html").stat().st_size < 20e6


def test_hundreds_of_types_and_samples_give_charts_of_the_largest():
    adata, _ = fan([f"Type {number}" for number in range(600)], cells=3000)
    adata.obs["type"] = adata.obs["type"].cat.remove_unused_categories()
    adata.obs["sample"] = [f"well {number % 100}" for number in range(3000)]
    found = results(adata, {})
    assert found.charted["cell_type"].nunique() == 60
    assert "Type 0" in set(found.charted["cell_type"])
    assert (found.cells["sample"] == "other samples").sum() == 40 * 30
    with style():
        counts, _, mixing, _ = quality.quality(found).blocks
    assert counts.reading.endswith("show the 60 largest types.")
    assert len(mixing.rows) == 100
