"""The papers' numbers, and ours beside them."""

from collections.abc import Iterator, Mapping

import pandas as pd

from veloflow import fields
from veloflow.figures.tables import gene_labels
from veloflow.paper.sources import Dataset

DEFAULT = "deepvelo_oriented"
_NOTEBOOK, _CUI, _WENG = "DeepVelo's hindbrain notebook", "Cui et al. 2024", "Weng et al. 2021"
_SECONDS = {"hindbrain": (613, 36), "pancreas": (163, 15), "dentate_gyrus": (136, 12)}
# For deepvelo and scvelo_dynamical.
_HINDBRAIN_SCORES = {
    "direction_2d": (0.32, 0.32),
    "consistency": (0.930, 0.871),
    "cell_type_consistency": (0.619, 0.507),
}
_HINDBRAIN_LINEAGES = {
    "GABA interneurons": (97, ["Tfap2a", "Tfap2b", "Lhx5", "Neurod6"]),
    "Gliogenic progenitors": (151, ["Hes1", "Sox9"]),
}
_PANCREAS_REGULATORS = {"Pax6": "Alpha", "Arx": "Alpha", "Neurog3": None}
_COLUMNS = ["dataset", "measure", "method", "published", "ours", "ours_default", "source"]

# The measure, the method that it was published for, its value, its source, and ours by method.
type Entry = tuple[str, str, object, str, Mapping[str, object]]


def compare(datasets: Mapping[str, Dataset]) -> pd.DataFrame:
    """A row for each published number of these data sets, which go by config/paper.yaml's names.

    `ours` is by the published method and `ours_default` by veloflow's; empty if not run or found.
    """
    rows = [
        (name, measure, method, value, ours.get(method), ours.get(DEFAULT), source)
        for name, data in datasets.items()
        for measure, method, value, source, ours in _entries(name, data)
    ]
    return pd.DataFrame(rows, columns=_COLUMNS, dtype=object)


def _entries(name: str, data: Dataset) -> Iterator[Entry]:
    cpu, gpu = _SECONDS[name]
    ours = {m: round(float(fields.record(data.adata(m))["seconds"]), 2) for m in data.methods}
    yield "training time in seconds", "deepvelo", f"{cpu} (CPU), {gpu} (GPU)", _CUI, ours
    if name == "hindbrain":
        yield from _hindbrain(data)
    if name == "pancreas":
        yield from _pancreas(data)


def _mean_by_method(scores: pd.DataFrame, score: str, groups: str) -> dict[str, object]:
    rows = scores[(scores["score"] == score) & scores["group"].str.fullmatch(groups)]
    return dict(rows.groupby("method")["value"].mean().round(3))


def _rank(data: Dataset, ranked: pd.DataFrame, gene: str) -> int | None:
    ranks = ranked.loc[
        [label == gene for label in gene_labels(data.adata(), ranked["gene"])], "rank"
    ]
    return int(ranks.min()) if len(ranks) else None


def _hindbrain(data: Dataset) -> Iterator[Entry]:
    scores = data.table("scores")
    for score, values in _HINDBRAIN_SCORES.items():
        pairs = score.startswith("direction")
        ours = _mean_by_method(scores, score, ".+ > .+" if pairs else "all")
        for method, value in zip(["deepvelo", "scvelo_dynamical"], values, strict=True):
            yield score + ", mean of pairs" * pairs, method, value, _NOTEBOOK, ours
    drivers = {method: data.table(method, "drivers") for method in data.compared}
    pathways = {method: data.table(method, "enrichment") for method in data.compared}
    for lineage, (count, genes) in _HINDBRAIN_LINEAGES.items():
        ours = {m: int((found["lineage"] == lineage).sum()) for m, found in pathways.items()}
        yield f"pathways of {lineage}", "deepvelo", count, _CUI, ours
        for gene in genes:
            ours = {m: _rank(data, t[t["lineage"] == lineage], gene) for m, t in drivers.items()}
            yield (
                f"rank of {gene} among the drivers of {lineage}",
                "deepvelo",
                "top 100",
                _CUI,
                ours,
            )


def _pancreas(data: Dataset) -> Iterator[Entry]:
    ours = _mean_by_method(data.table("scores"), "direction_2d", "Pre-endocrine > .+")
    measure = "direction_2d, mean of Pre-endocrine to the four fates"
    yield measure, "scvelo_stochastic", 0.51, "published benchmarks", ours

    def both(name: str) -> dict[str, pd.DataFrame]:
        first = data.methods[0]
        return {"vetra": data.table(first, "published", name), DEFAULT: data.table(first, name)}

    ours = {
        way: ", ".join(found["trajectory"]) for way, found in both("trajectory_summary").items()
    }
    yield "trajectories", "vetra", "alpha, beta/epsilon, ductal", _WENG, ours
    for gene, end in _PANCREAS_REGULATORS.items():
        ours = {
            way: _rank(data, found[found["trajectory"] == end] if end else found, gene)
            for way, found in both("regulators").items()
        }
        measure = f"rank of {gene} among the regulators of {end or 'any trajectory'}"
        yield measure, "vetra", "a key regulator", _WENG, ours
