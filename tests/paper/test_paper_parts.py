import io
import tarfile

import anndata
import numpy as np
import pandas as pd
import pytest
import yaml
from stand_ins import CONFIG

import veloflow
from veloflow.errors import InputError
from veloflow.figures.style import style
from veloflow.files import read_table
from veloflow.paper import time_dependent
from veloflow.paper.archives import check_download, unpack
from veloflow.paper.drawing import FIGURES
from veloflow.paper.layout import Panel, Row, save
from veloflow.paper.sweep import sweep
from veloflow.simulation import simulate


@pytest.fixture
def archive(tmp_path):
    path = tmp_path / "data.tar.gz"
    with tarfile.open(path, "w:gz") as tar:
        tar.addfile(tarfile.TarInfo("data/._b.h5ad"), io.BytesIO())
        for name, column in ("a.h5ad", "Celltype"), ("b.h5ad", "Main_cell_type"):
            obs = pd.DataFrame({column: np.random.default_rng(0).random(500)}).rename(index=str)
            anndata.AnnData(obs=obs).write_h5ad(tmp_path / name)
            tar.add(tmp_path / name, f"data/{name}")
    return path


@pytest.mark.parametrize(("member", "expected"), [("a.h5ad", "a.h5ad"), (None, "b.h5ad")])
def test_a_data_set_is_found_by_its_name_or_else_its_labels(archive, tmp_path, member, expected):
    unpack(archive, tmp_path / "out/x.h5ad", member=member, labels="Main_cell_type")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["x.h5ad"]
    assert (tmp_path / "out/x.h5ad").read_bytes() == (tmp_path / expected).read_bytes()


def test_an_absent_data_set_or_a_cut_archive_leaves_nothing(archive, tmp_path):
    with pytest.raises(InputError, match=r"no h5ad file with the column 'other'.*save it as"):
        unpack(archive, tmp_path / "out/x.h5ad", member=None, labels="other")
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 3])
    with pytest.raises(InputError, match="is damaged"):
        unpack(archive, tmp_path / "out/x.h5ad", member="b.h5ad", labels="")
    assert not list((tmp_path / "out").iterdir())


def test_a_download_of_another_kind_is_refused(archive, tmp_path):
    check_download(archive)
    check_download(tmp_path / "a.h5ad")
    (tmp_path / "c.h5ad").write_text("version https://git-lfs.github.com/spec/v1")
    with pytest.raises(InputError, match="another kind of file"):
        check_download(tmp_path / "c.h5ad")


def test_the_simulation_turns_around_the_genes_whose_decay_rises():
    adata = time_dependent.simulate()
    entry = yaml.safe_load(CONFIG.read_text())["datasets"]["time_dependent"]
    before = adata.layers["spliced"][:, :40].copy()
    veloflow.preprocess(adata, cell_type="stage", embedding="plane", **entry["preprocess"])
    spliced, unspliced = (adata.layers[name].toarray() for name in ("spliced", "unspliced"))
    np.testing.assert_allclose(spliced, before, rtol=1e-5)
    assert adata.shape == (500, 40)
    np.testing.assert_allclose([spliced.mean(), unspliced.mean()], 0.4, rtol=1e-5)
    # Genes 1 and 9 are switched off at the same time. Before that, spliced RNA rises at first
    # under a constant decay, and falls once a rising decay outruns splicing.
    time = adata.obs["true_time"].to_numpy()
    early, late = (abs(time - moment) < 1.5 for moment in (6, 15))
    assert unspliced[late, 1].mean() > unspliced[early, 1].mean()
    assert spliced[late, 1].mean() < spliced[early, 1].mean()
    assert spliced[late, 9].mean() > spliced[early, 9].mean()


def test_every_figure_can_be_named_in_a_config_and_one_of_ours_names_it():
    schema = yaml.safe_load((CONFIG.parents[1] / "workflow/schemas/paper.schema.yaml").read_text())
    assert schema["properties"]["figures"]["propertyNames"]["enum"] == list(FIGURES)
    configs = [yaml.safe_load(p.read_text()) for p in (CONFIG, *CONFIG.parent.glob("paper/*.yaml"))]
    assert {name for config in configs for name in config["paper"]["figures"]} == set(FIGURES)


def test_each_panels_table_is_saved_and_the_images_are_repeatable(tmp_path):
    table = pd.DataFrame({"x": [1, 2], "y": [3, 5]}, pd.Index(["001", "=b"], name="cell"))
    drawn = Panel("../A $b", table, lambda ax, table: ax.plot(table["x"], table["y"]))
    rows = [Row("One", [drawn, Panel("Empty", table.head(0), None)]), Row("None", [])]
    with style():
        save(rows, [tmp_path / name for name in ("a.pdf", "b.pdf", "a.png")], tmp_path / "tables")
    assert sorted(p.name for p in (tmp_path / "tables").iterdir()) == ["a1_a_b.tsv", "a2_empty.tsv"]
    pd.testing.assert_frame_equal(read_table(tmp_path / "tables/a1_a_b.tsv"), table.reset_index())
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert b"CreationDate" not in (tmp_path / "a.pdf").read_bytes()


@pytest.mark.parametrize(("setting", "values"), [("genes", [30, 50]), ("hidden", [4, 16])])
def test_a_sweep_gives_the_scores_of_a_run_with_that_setting(setting, values):
    counts = simulate(cells=150, genes=60, depth=5)
    counts.obsm["X_umap"] = np.random.default_rng(0).random((150, 2))
    preprocessing, own = {"cell_type": "cell_type", "genes": 40}, {"epochs": 5, "hidden": 8}
    runs = sweep(counts, setting, values, preprocessing=preprocessing, methods={"deepvelo": own})
    (preprocessing if setting == "genes" else own)[setting] = values[1]
    veloflow.preprocess(counts, **preprocessing)
    veloflow.velocity(counts, "deepvelo", **own)
    alone = veloflow.scores(counts).query("group == 'all' and score == 'consistency'")
    first, second = runs.query("score == 'consistency'")["value"]
    assert second == alone["value"].item() != first
