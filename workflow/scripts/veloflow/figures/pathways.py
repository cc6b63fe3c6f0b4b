"""Enriched pathways: the best ones, and the map of those that share genes."""

from math import ceil, sqrt

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from veloflow.figures.charts import bars
from veloflow.figures.style import Colours, wrap

MOST_THEMES = 12
_MOST_PER_THEME = 60


def pathway_bars(ax: Axes, pathways: pd.DataFrame, colour: str, rows: int) -> None:
    """From the columns name and adjusted_p_value, in a panel with room for so many rows."""
    label = "−log10 adjusted p"
    strength = -np.log10(pathways["adjusted_p_value"].clip(lower=1e-300))
    bars(ax, pathways.assign(**{label: strength}), "name", label, colour)
    ax.set_ylim(rows - 0.4, -0.6)


def theme_table(pathways: pd.DataFrame, links: pd.DataFrame, by: str) -> pd.DataFrame:
    """The links of the largest groups of linked pathways, with theme: each group's best pathway."""
    best = pathways.sort_values("adjusted_p_value", kind="stable").reset_index(drop=True)
    keys = pd.MultiIndex.from_frame(best[[by, "term"]])
    first = pd.Series(range(len(best)), keys).groupby(level=[0, 1]).min()
    ends = [first.loc[pd.MultiIndex.from_frame(links[[by, end]])] for end in ("term_a", "term_b")]
    a, b = (end.to_numpy() for end in ends)
    groups = nx.connected_components(nx.Graph(zip(a.tolist(), b.tolist(), strict=True)))
    largest = sorted(map(sorted, groups), key=lambda group: (-len(group), group[0]))[:MOST_THEMES]
    parts = [
        links[np.isin(a, kept := group[:_MOST_PER_THEME]) & np.isin(b, kept)].assign(
            theme=best["name"].iloc[group[0]], theme_size=len(group), theme_rank=rank
        )
        for rank, group in enumerate(largest, 1)
    ]
    return pd.concat(parts)


def enrichment_map(ax: Axes, themes: pd.DataFrame, by: str, colours: Colours) -> None:
    """A `theme_table`: each group of linked pathways in a square of its own, under its name."""
    groups = [links for _, links in themes.groupby("theme_rank")]
    columns = min(len(groups), 4)
    for place, links in enumerate(groups):
        graph = nx.from_pandas_edgelist(links, "term_a", "term_b", "similarity")
        centre = np.array([place % columns, -(place // columns)])
        radius = 0.08 + 0.24 * min(sqrt(len(graph) / 25), 1)
        layout = nx.spring_layout(graph, weight="similarity", scale=radius, center=centre, seed=0)
        edges = [(layout[a], layout[b]) for a, b in graph.edges]
        ax.add_collection(LineCollection(edges, colors="#aab1bb", linewidths=0.6, alpha=0.6))
        theme, size, group = links[["theme", "theme_size", by]].iloc[0]
        x, y = np.array(list(layout.values())).T
        ax.scatter(x, y, s=45, color=colours[group], edgecolors="white", linewidths=0.6, zorder=3)
        caption = f"{wrap(theme, 30)}\n{wrap(group, 22, lines=1)}: {size} pathways"
        ax.text(centre[0], centre[1] - 0.37, caption, ha="center", va="top", fontsize=8)
    ax.set(xlim=(-0.5, columns - 0.5), ylim=(0.3 - ceil(len(groups) / columns), 0.38))
    ax.set_axis_off()
