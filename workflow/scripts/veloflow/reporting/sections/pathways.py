"""What the drivers do: enriched pathways, and how the methods' drivers compare."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from veloflow.figures.pathways import MOST_THEMES, enrichment_map, pathway_bars, theme_table
from veloflow.figures.style import grid
from veloflow.reporting.blocks import PAGE_INCHES, Block, Note, Section, picture, table
from veloflow.reporting.results import Results
from veloflow.reporting.sections.common import panels

_TOP = 10
_COMPARISONS = {
    "overlaps": ("Drivers among known genes", "How many of each method's top drivers are listed."),
    "marker_ranks": ("Ranks of marker genes", "A method that ranks known markers first does well."),
    "pathway_classes": ("Classes of pathways", "Enriched pathways, counted by your keywords."),
    "tests": ("Tests between methods", "Mann-Whitney for ranks, and Fisher's test for classes."),
}


def pathways(results: Results) -> Section:
    lead = (
        "A pathway is listed when it holds more of a lineage's top drivers than chance would put "
        "there, after correction for the number of pathways tested."
    )
    blocks = [*_enrichment(results, "enrichment", "lineage")]
    if "branch_enrichment" in results.tables:
        blocks += _enrichment(results, "branch_enrichment", "branch")
    if "gene_set_overlap" in results.tables:
        reading = "Few genes in the data point to the wrong species or kind of gene name."
        blocks.append(table("Gene sets", reading, results.tables["gene_set_overlap"], folded=True))
    return Section("Pathways", lead, blocks, rests_on_velocity=True)


def _enrichment(results: Results, name: str, by: str) -> Iterator[Block]:
    if name not in results.tables:
        yield Note(results.why_absent(name))
        return
    found = results.tables[name]
    if found.empty:
        yield Note(f"No pathway is enriched in the drivers of any {by}.")
        return
    groups = list(found[by].unique())
    tested = results.tables.get(name.replace("enrichment", "drivers"), found)[by].unique()
    if without := [group for group in tested if group not in groups]:
        yield Note(f"No pathway is enriched in the drivers of the {by} {' or '.join(without)}.")
    top = found.groupby(by, observed=True).head(_TOP)
    rows = top[by].value_counts().max()

    def draw(ax: Axes, group: str) -> None:
        pathway_bars(ax, top[top[by] == group], results.path_colours[group], rows)

    reading = "The longer the bar, the less likely by chance."
    yield panels(
        f"Top pathways by {by}", reading, groups, draw, height=0.9 + 0.18 * rows, columns=2
    )
    if f"{name}_map" in results.tables:
        yield _map(results, found, results.tables[f"{name}_map"], by)
    by_turns = found.iloc[found.groupby(by, observed=True).cumcount().argsort(kind="stable")]
    columns = [by, "name", "source", "class", "set_size", "overlap", "adjusted_p_value", "genes"]
    classed = (found["class"] != "other").any()
    shown = by_turns[[name for name in columns if classed or name != "class"]]
    yield table(f"Enriched pathways by {by}", "Search for a word, or for a gene.", shown)


def _map(results: Results, found: pd.DataFrame, links: pd.DataFrame, by: str) -> Block:
    if links.empty:
        return Note("There is no enrichment map: no two enriched pathways share enough genes.")
    themes = theme_table(found, links, by)
    rows, columns = divmod(themes["theme_rank"].nunique() - 1, 4)
    figure, (ax,) = grid(
        1, 1, (PAGE_INCHES if rows else PAGE_INCHES * (columns + 1) / 4, 2.5 * (rows + 1))
    )
    enrichment_map(ax, themes, by, results.path_colours)
    reading = (
        "Each dot is a pathway, joined to those that share many of its genes, so each group is one "
        f"finding. The largest groups, up to {MOST_THEMES}, are drawn and named after their best."
    )
    return picture(f"Enrichment map by {by}", reading, figure)


def comparison(results: Results) -> list[Section]:
    """A section only where methods were compared."""
    blocks = [
        table(title, reading, results.tables[name], folded=name != "overlaps")
        for name, (title, reading) in _COMPARISONS.items()
        if len(results.tables.get(name, ()))
    ]
    lead = "Each method's velocity gives other drivers. These tables hold them against known genes."
    return [Section("Comparison", lead, blocks, rests_on_velocity=True)] if blocks else []
