"""The target `paper` through Snakemake. whole_target.py is the slow check that runs all of it."""

import re

import pytest
from paper_runs import run
from stand_ins import CONFIG, serving, write_stand_ins

from veloflow.files import read_table


def planned(printed):
    return {rule: int(jobs) for rule, jobs in re.findall(r"(?m)^(\w+) +(\d+)$", printed)}


def test_every_method_is_planned_on_every_data_set(tmp_path):
    jobs = planned(run(tmp_path, "paper", "--dry-run"))
    assert (jobs["paper_download"], jobs["paper_unpack"]) == (5, 2)
    assert (jobs["train"], jobs["scvelo_model"]) == (7 * 2, 7 * 3)
    assert (jobs["paper_figure"], jobs["paper_values"]) == (14, 1)


@pytest.mark.parametrize(
    ("name", "samples", "fits"),
    [("hindbrain_reads", 9, 2), ("chondrocyte_reads", 2, 2), ("tumours", 3, 6)],
)
def test_the_configs_for_the_users_own_reads_are_valid(tmp_path, name, samples, fits):
    config = CONFIG.parent / "paper" / f"{name}.yaml"
    (tmp_path / "data").mkdir()
    for file in re.findall(
        r"data/[\w.]+", config.read_text() + config.with_suffix(".tsv").read_text()
    ):
        (tmp_path / file).touch()
    jobs = planned(run(tmp_path, "paper", "--dry-run", config=config))
    assert (jobs["check_reads"], jobs["train"]) == (samples, fits)


def test_a_figure_of_an_unknown_data_set_is_refused(tmp_path):
    printed = run(tmp_path, "paper", "-n", fails=True, paper={"figures": {"vetra_1": ["pancras"]}})
    assert "'pancras', which is no data set. Did you mean 'pancreas'?" in printed


def test_one_figure_alone_fetches_and_fits_only_its_own_data(tmp_path):
    write_stand_ins(tmp_path / "served")
    figure = "results/paper/deepvelo_6.pdf"
    with serving(tmp_path / "served") as downloads:
        changes = {"methods": ["deepvelo"], "paper": {"downloads": downloads}}
        run(tmp_path, figure, **changes)
    fetched = (tmp_path / "resources/paper/downloads").glob("*.*")
    assert [path.name for path in fetched] == ["deepvelo_data.tar.gz"]
    assert {path.name for path in (tmp_path / "results").iterdir()} == {"chondrocyte", "paper"}
    assert (tmp_path / figure).read_bytes().startswith(b"%PDF")
    drawn = read_table(tmp_path / "results/paper/deepvelo_6_tables/b1_overall_consistency.tsv")
    scored = read_table(tmp_path / "results/chondrocyte/deepvelo/cell_scores.tsv")
    assert drawn[["cell", "consistency"]].equals(scored[["cell", "consistency"]])

    run(tmp_path, figure, "--report", "all.html", **changes)
    assert "deepvelo_6" in (page := (tmp_path / "all.html").read_text("utf-8"))
    assert "of the DeepVelo or VeTra paper" in page
