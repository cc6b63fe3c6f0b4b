"""The slow check of the whole target `paper`: ./run pytest tests/paper/whole_target.py"""

import yaml
from paper_runs import run
from stand_ins import CONFIG, population, serving, write_stand_ins

from veloflow.files import read_table
from veloflow.paper.drawing import FIGURES


def run_on_stand_ins(folder, *options):
    """config/paper.yaml and, from counts, the tumours, with fewer steps in each sweep."""
    config = yaml.safe_load(CONFIG.read_text())
    if not (folder / "served").exists():
        write_stand_ins(folder / "served")
        for seed in 1, 2:
            population(config["datasets"]["pancreas"], seed).write_h5ad(folder / f"{seed}.h5ad")
    tumours = {"counts": ["1.h5ad", "2.h5ad"], "per_sample": True, "cell_type": "clusters"}
    sweeps = {name: values[:2] for name, values in config["paper"]["sweeps"].items()}
    paper = {"sweeps": sweeps, "kinetic_test_genes": 5, "figures": {"deepvelo_7": ["tumour"]}}
    # Among so few cells, VeTra's usual settings leave too few pieces.
    paper["vetra_neighbours"], vetra = 6, {"min_size": 1}
    with serving(folder / "served") as downloads:
        datasets = {"tumour": tumours | {"branches": {"resolution": 0.5}}}
        changes = {"datasets": datasets, "paper": paper | {"downloads": downloads}}
        run(folder, "paper", *options, trajectories=vetra, **changes)


def check_results(folder):
    results = folder / "results/paper"
    for figure in FIGURES:
        assert (results / f"{figure}.pdf").read_bytes().startswith(b"%PDF")
        assert (results / f"{figure}.png").read_bytes().startswith(b"\x89PNG")
        assert any(len(read_table(path)) for path in (results / f"{figure}_tables").glob("*.tsv"))
    (scores,) = (results / "deepvelo_s1_tables").glob("a3_*.tsv")
    assert read_table(scores).groupby("dataset")["method"].nunique().tolist() == [5] * 6
    values = read_table(results / "published_values.tsv").set_index(
        ["dataset", "measure", "method"]
    )
    row = values.loc["hindbrain", "consistency", "scvelo_dynamical"]
    ours = read_table(folder / "results/hindbrain/scvelo_dynamical/cell_scores.tsv")["consistency"]
    assert (float(row["published"]), float(row["ours"])) == (0.871, round(ours.mean(), 3))


def test_every_figure_is_drawn_from_downloaded_stand_ins(tmp_path):
    run_on_stand_ins(tmp_path)
    check_results(tmp_path)
