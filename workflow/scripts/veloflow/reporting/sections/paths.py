"""Where cells go: trajectories, branches and fates."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from veloflow.figures import charts, maps
from veloflow.figures.style import SHARES, grid
from veloflow.reporting.blocks import PAGE_INCHES, Block, Note, Section, count, picture, table
from veloflow.reporting.results import Results
from veloflow.reporting.sections.common import panels


def trajectories(results: Results) -> Section:
    lead = (
        "A trajectory is the set of cells on the way from a root to one end, named after its last "
        "cell type. Trajectories share the cells of their trunk."
    )
    blocks = [*_trajectories(results), *_branches(results)]
    return Section("Trajectories", lead, blocks, rests_on_velocity=True)


def _trajectories(results: Results) -> Iterator[Block]:
    if "trajectories" not in results.tables:
        yield Note(results.why_absent("trajectories"))
        return
    times = results.per_cell("trajectories", "trajectory", "pseudotime")
    if times.columns.empty:
        yield Note("No trajectory was found: the arrows lead no group of cells anywhere.")
        return
    curves = results.tables.get("trajectory_curves")

    def draw(ax: Axes, name: str) -> object:
        if curves is not None:
            maps.curve(ax, curves[curves["trajectory"] == name])
        return maps.value_map(ax, results.cells.assign(time=times[name]), "time", (0, 1))

    unassigned = int(times.isna().all(axis=1).sum())
    reading = (
        "Colour runs from each trajectory's start to its end, and grey cells are not on it. "
        f"On no trajectory: {count(unassigned, 'cell')} ({unassigned / len(times):.1%})."
    )
    yield panels("Cells of each trajectory", reading, list(times), draw, scale="pseudotime")
    if "trajectory_summary" in results.tables:
        summary = results.tables["trajectory_summary"]
        yield table("Roots and ends", "A closed trajectory is a loop.", summary)


def _branches(results: Results) -> Iterator[Block]:
    if not len(branches := results.tables.get("branches", pd.DataFrame())):
        return
    cells = results.cells.drop(columns="pseudotime", errors="ignore").join(
        branches.set_index("cell")[["branch", "pseudotime"]]
    )
    figure, (where, when) = grid(2, 2, (PAGE_INCHES / 2, 4.3))
    maps.group_map(where, cells, results.path_colours, by="branch")
    maps.name_groups(where, cells.dropna(subset="branch"), by="branch")
    maps.colour_bar([when], maps.value_map(when, cells, "pseudotime", (0, 1)), "pseudotime")
    reading = "No cell is on two branches, and each branch has a pseudotime of its own."
    yield picture("Branches", reading, figure)


def fates(results: Results) -> Section:
    lead = (
        "A fate probability is the chance that a cell, following the arrows, reaches one end state "
        "before any other. Each cell's probabilities add up to 1. An end state that few "
        "cells reach may be missed; known ones can be named in the setting fates.terminal_states."
    )
    return Section("Fates", lead, [*_fates(results)], rests_on_velocity=True)


def _fates(results: Results) -> Iterator[Block]:
    probabilities = results.fates
    notes = list(results.record.get("fates", {}).get("notes", []))
    if probabilities.columns.empty:
        ran = "fates" in results.tables or "fates" in results.record
        yield from map(
            Note, notes or ["No end state was found." if ran else results.why_absent("fates")]
        )
        return
    yield from map(Note, notes)

    def draw(ax: Axes, name: str) -> object:
        return maps.value_map(
            ax, results.cells.assign(fate=probabilities[name]), "fate", (0, 1), SHARES
        )

    reading = (
        "Dark cells are committed to the fate, pale ones undecided, and grey ones go elsewhere."
    )
    yield panels(
        "Probability of each fate", reading, list(probabilities), draw, scale="probability"
    )
    if probabilities.shape[1] > 1:
        means = probabilities.groupby(results.cells["cell_type"], observed=True).mean()
        long = (
            means.loc[results.charted["cell_type"].cat.categories]
            .rename_axis(index="cell_type", columns="lineage")
            .stack()
            .rename("fate")
            .reset_index()
        )
        colours = {name: results.path_colours[name] for name in probabilities}
        figure, (ax,) = grid(1, 1, (8, 0.7 + 0.23 * long["cell_type"].nunique()))
        charts.shares(ax, long, "cell_type", "lineage", "fate", colours)
        ax.set_xlabel("mean fate probability")
        yield picture("Fates by cell type", "Where each type's cells end up.", figure, colours)
        named = means.add_prefix("to ").reset_index()
        yield table("Fates by cell type, as a table", "Mean probabilities.", named, folded=True)
