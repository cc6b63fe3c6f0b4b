"""Single genes: phase portraits, and expression along a lineage."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.ndimage import gaussian_filter1d

from veloflow.figures.charts import bars
from veloflow.figures.maps import colours_of, dots, visible
from veloflow.figures.style import FAINT, INK, Colours, wrap

_STEPS = 60
_ARROW_GRID = 9


def phase_portrait(ax: Axes, table: pd.DataFrame, colours: Colours) -> None:
    """Smoothed counts of one gene, from the columns spliced, unspliced and cell_type."""
    shown = visible(ax, table)
    colour = colours_of(shown["cell_type"], colours)
    dots(ax, shown["spliced"], shown["unspliced"], c=colour, alpha=0.7)
    ax.set(xlabel="spliced", ylabel="unspliced")
    ax.locator_params(nbins=3)


def phase_arrows(ax: Axes, table: pd.DataFrame) -> None:
    """The mean velocity of the two commonest cell types in each part of a phase portrait.

    Arrows are level unless the table has velocity_unspliced beside velocity.
    """
    table = table.reindex(columns=table.columns.union(["velocity_unspliced"]), fill_value=0.0)
    counts = table[["spliced", "unspliced"]]
    span = (counts.max() - counts.min()).replace(0, 1)
    square = np.rint(counts / span * _ARROW_GRID)
    groups = table.groupby([square["spliced"], square["unspliced"], "cell_type"], observed=True)
    sizes = groups.size().sort_values(ascending=False, kind="stable")
    commonest = sizes[sizes >= max(3, len(table) / 1000)].groupby(level=[0, 1]).head(2)
    means = groups.mean(numeric_only=True).loc[commonest.index]
    step = means[["velocity", "velocity_unspliced"]].to_numpy()
    length = np.linalg.norm(step / span.to_numpy(), axis=1)
    if not length.any():
        return
    step = 0.08 * step / np.maximum(length, np.quantile(length[length > 0], 0.7))[:, None]
    ax.quiver(
        means["spliced"],
        means["unspliced"],
        *step.T,
        angles="xy",
        scale_units="xy",
        scale=1,
        color=INK,
        units="inches",
        width=0.009,
        headwidth=5,
        minlength=0,
        pivot="middle",
    )


def trend_table(expression: pd.DataFrame, pseudotime: pd.Series, fate: pd.Series) -> pd.DataFrame:
    """Smoothed expression of each column along a lineage: gene, progress and expression.

    Cells count by their probability of the `fate`, and equal steps of progress hold equal weight.
    """
    weights = fate.to_numpy() + 1e-12
    order = np.argsort(pseudotime.to_numpy(), kind="stable")
    progress = np.empty(len(order))
    progress[order] = np.cumsum(weights[order]) / weights.sum()
    step = np.minimum(progress * _STEPS, _STEPS - 1).astype(int)

    def total(values: np.ndarray) -> np.ndarray:
        return gaussian_filter1d(np.bincount(step, values, _STEPS), 2.0, truncate=_STEPS)

    means = {gene: total(weights * values) / total(weights) for gene, values in expression.items()}
    wide = pd.DataFrame(means).assign(progress=np.linspace(0, 1, _STEPS))
    return wide.melt("progress", var_name="gene", value_name="expression")


def heat_map(ax: Axes, trends: pd.DataFrame) -> None:
    """A `trend_table`, each gene scaled to its own range, in the order in which they rise."""
    wide = trends.pivot(index="gene", columns="progress", values="expression")
    wide = wide.sub(wide.min(axis=1), axis=0)
    wide = wide.div(wide.max(axis=1).replace(0, 1), axis=0)
    wide = wide.iloc[np.argsort((wide.to_numpy() > 0.5).argmax(axis=1), kind="stable")]
    extent = (0, 1, len(wide) - 0.5, -0.5)
    ax.imshow(wide, aspect="auto", extent=extent, vmin=0, vmax=1, interpolation="nearest")
    ax.set_yticks(range(len(wide)), [wrap(gene, 20, lines=1) for gene in wide.index])
    ax.set_xticks([0.08, 0.92], ["early", "late"])
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)


def regulator_bars(ax: Axes, ranked: pd.DataFrame, colour: str) -> None:
    """Scores where they decide the rank, and otherwise targets. Those not significant are grey."""
    colours = [colour if sure else FAINT for sure in ranked["significant"]]
    by_score = ranked["score"].is_monotonic_decreasing
    bars(ax, ranked, "gene", "score" if by_score else "targets", colours)
    ax.locator_params(axis="x", integer=True)
