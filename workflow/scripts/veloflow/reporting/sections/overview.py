"""The top of the report, and the section on direction."""

from typing import Any

from veloflow.figures import maps
from veloflow.figures.style import SHARES, grid
from veloflow.figures.tables import transition_table
from veloflow.reporting.blocks import PAGE_INCHES, Block, Note, Section, count, picture, table
from veloflow.reporting.explorer import explorer
from veloflow.reporting.results import Results

_MEANINGS = {
    "high": "The data support these arrows.",
    "low": "The data support these arrows only weakly. Check them against what you know.",
    "none": "The data do not support these arrows. Do not rely on them or on what rests on them.",
}
_MARKS = {
    "high": "",
    "low": "rests on velocity of low trust",
    "none": "rests on untrusted velocity",
}


def verdict(results: Results) -> dict[str, Any]:
    return {
        "trust": results.trust,
        "meaning": _MEANINGS[results.trust],
        "mark": _MARKS[results.trust],
        "reasons": list(results.record["verdict"]["reasons"]),
    }


def facts(results: Results) -> list[str]:
    adata = results.adata
    samples = adata.obs["sample"].nunique() if "sample" in adata.obs else 1
    return [
        count(adata.n_obs, "cell"),
        count(adata.n_vars, "gene"),
        count(len(results.colours), "cell type"),
        *([count(samples, "sample")] if samples > 1 else []),
        results.record["method"],
    ]


def opening(results: Results) -> list[Block]:
    figure, (ax,) = grid(1, 1, (PAGE_INCHES, 6.4))
    maps.stream_map(ax, results.cells, results.colours)
    reading = (
        "Each dot is a cell, and the lines show where cells are heading. Wide lines are fast; "
        "pale lines are uncertain."
    )
    return [picture("Where the cells are going", reading, figure, results.colours)]


def direction(results: Results) -> Section:
    cells = results.cells
    blocks: list[Block] = [explorer(results)]
    if columns := [name for name in ("pseudotime", "confidence") if name in cells]:
        figure, axes = grid(len(columns), 2, (PAGE_INCHES / 2, 4.3))
        for ax, name in zip(axes, columns, strict=True):
            colormap = "viridis" if name == "pseudotime" else SHARES
            maps.colour_bar([ax], maps.value_map(ax, cells, name, (0, 1), colormap), name)
        reading = (
            "Pseudotime orders the cells along the arrows, from 0 (early) to 1 (late); it is not "
            "clock time, and means nothing on a loop. Where confidence is low, the arrows say "
            "little. That is expected in mature and resting cells, which are going nowhere."
        )
        blocks.append(picture(" and ".join(columns).capitalize(), reading, figure))
    links = transition_table(results.adata)
    if links.empty:
        blocks.append(Note("No flow was found from one cell type to another."))
    else:
        figure, (ax,) = grid(1, 1, (PAGE_INCHES, 5.6))
        maps.transition_map(ax, cells, links, results.colours)
        reading = "An arrow joins two types where cells flow from one to the other (directed PAGA)."
        blocks.append(picture("Flow between cell types", f"{reading} Wider is stronger.", figure))
        ordered = links.sort_values("strength", ascending=False)
        blocks.append(table("Flow as a table", reading, ordered, folded=True))
    lead = "RNA velocity compares new, unspliced RNA with mature RNA to tell what a cell does next."
    return Section("Direction", lead, blocks, rests_on_velocity=True)
