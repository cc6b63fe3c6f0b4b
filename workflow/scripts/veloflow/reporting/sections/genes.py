"""Genes behind the lineages: drivers, their phase portraits, and regulators."""

from collections.abc import Iterator, Sequence

import pandas as pd
from matplotlib.axes import Axes

from veloflow.errors import did_you_mean
from veloflow.figures import genes
from veloflow.figures.tables import expression_table, gene_labels, gene_positions, phase_table
from veloflow.reporting.blocks import MOST_ROWS, Block, Note, Section, table
from veloflow.reporting.results import Results
from veloflow.reporting.sections.common import MOST_PANELS, panels

_TOP = 12
_PORTRAIT = (
    "A gene that is being switched on has more unspliced RNA than its spliced RNA would explain, "
    "so its cells arch above the diagonal; one that is being switched off sags below it. Arrows "
    "show how the spliced RNA changes."
)


def _best(ranked: pd.DataFrame, by: str, most: int = 100) -> pd.DataFrame:
    """The top rows of every group: as many as a table holds, shared out evenly."""
    each = min(most, max(MOST_ROWS // ranked[by].nunique(), 1))
    return ranked[ranked["rank"] <= each].sort_values("rank", kind="stable")


def _labelled(results: Results, ranked: pd.DataFrame) -> pd.DataFrame:
    """With symbols beside the genes, where the genes go by id."""
    labels = gene_labels(results.sample, ranked["gene"])
    ranked = ranked.drop(columns="symbol", errors="ignore")
    if labels != list(ranked["gene"]):
        ranked.insert(ranked.columns.get_loc("gene") + 1, "symbol", labels)
    return ranked


def drivers(results: Results) -> Section:
    lead = (
        "Drivers are the genes whose expression rises most as cells commit to a fate. That is "
        "correlation: they include markers of the fate as well as its causes."
    )
    blocks = [*_drivers(results), *_named_genes(results), *_branch_drivers(results)]
    return Section("Drivers", lead, blocks, rests_on_velocity=True)


def _drivers(results: Results) -> Iterator[Block]:
    if "drivers" not in results.tables:
        yield Note(results.why_absent("drivers"))
        return
    ranked = results.tables["drivers"]
    if ranked.empty:
        yield Note("There are no drivers, since no fate was found.")
        return
    top = _best(ranked, "lineage")
    cells = results.sample.obs_names
    lineages = [name for name in results.fates if name in set(top["lineage"])]
    if lineages and "pseudotime" in results.cells:
        times, fates = results.cells.loc[cells, "pseudotime"], results.fates.loc[cells].fillna(0)

        def draw(ax: Axes, lineage: str) -> None:
            names = top.loc[top["lineage"] == lineage, "gene"].head(_TOP)
            expression = expression_table(results.sample, list(names))
            genes.heat_map(ax, genes.trend_table(expression, times, fates[lineage]))

        reading = (
            "Each gene from its lowest (dark) to its highest (bright), on the way to the fate."
        )
        yield panels("Top drivers along each lineage", reading, lineages, draw, height=2.6)
    modelled = top[top["gene"].isin(results.adata.var_names)].drop_duplicates("gene")
    in_turn = modelled.iloc[
        modelled.groupby("lineage", observed=True).cumcount().argsort(kind="stable")
    ]
    chosen = in_turn.head(max(8, min(ranked["lineage"].nunique(), MOST_PANELS)))
    if len(chosen):
        columns = results.adata.var_names.get_indexer(chosen["gene"])
        labels = gene_labels(results.sample, chosen["gene"])
        titles = [f"{gene} ({name})" for gene, name in zip(labels, chosen["lineage"], strict=True)]
        yield _portraits(results, "Phase portraits of top drivers", titles, columns)
    yield table("Top drivers", "The best of each lineage, by rank.", _labelled(results, top))


def _portraits(results: Results, title: str, names: Sequence[str], columns: Sequence[int]) -> Block:
    column_of = dict(zip(names, columns, strict=True))

    def draw(ax: Axes, name: str) -> None:
        counts = phase_table(results.sample, column_of[name])
        genes.phase_portrait(ax, counts, results.colours)
        genes.phase_arrows(ax, counts)

    return panels(
        title, _PORTRAIT, names, draw, height=2.5, columns=4, most=len(names), key=results.colours
    )


def _named_genes(results: Results) -> Iterator[Block]:
    found = gene_positions(results.adata, results.genes)
    for start in range(0, len(found), 24):
        names, columns = zip(*list(found.items())[start : start + 24], strict=True)
        yield _portraits(results, "Phase portraits of the chosen genes", names, columns)
    expressed = gene_positions(results.sample.raw or results.sample, results.genes)
    for gene in results.genes:
        if gene in expressed and gene not in found:
            yield Note(f"{gene} has no phase portrait: it is not among the genes given a velocity.")
        elif gene not in found:
            hint = did_you_mean(gene, (results.sample.raw or results.sample).var_names)
            yield Note(f"{gene} has no phase portrait: the data have no such gene. {hint}")


def _branch_drivers(results: Results) -> Iterator[Block]:
    if len(ranked := results.tables.get("branch_drivers", pd.DataFrame())):
        reading = "The genes that rise most with each branch's pseudotime."
        yield table("Drivers of branches", reading, _labelled(results, _best(ranked, "branch")))


def regulators(results: Results) -> Section:
    lead = (
        "A transcription factor ranks high when its expression foretells that of many other genes "
        "along a trajectory. Treat it as a candidate to test."
    )
    return Section("Regulators", lead, [*_regulators(results)], rests_on_velocity=True)


def _regulators(results: Results) -> Iterator[Block]:
    if "regulators" not in results.tables:
        yield Note(results.why_absent("regulators"))
        return
    ranked = results.tables["regulators"]
    if ranked.empty:
        yield Note(
            "No regulator was tested: no trajectory expresses a listed transcription factor."
        )
        return
    if not ranked["significant"].any():
        yield Note("No regulator is significant, so the ranks below may be chance.")
    top = _best(ranked, "trajectory")

    def draw(ax: Axes, trajectory: str) -> None:
        rows = top[top["trajectory"] == trajectory].head(_TOP)
        labelled = rows.assign(gene=gene_labels(results.sample, rows["gene"]))
        genes.regulator_bars(ax, labelled, results.path_colours[trajectory])

    names = list(ranked["trajectory"].unique())
    yield panels(
        "Top regulators",
        "Grey bars are not significant.",
        names,
        draw,
        height=2.7,
    )
    reading = "The best of each trajectory. Targets counts the genes linked to the factor."
    yield table("Regulators by trajectory", reading, _labelled(results, top))
