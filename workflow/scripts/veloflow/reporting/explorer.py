"""The data of the embedding that readers colour and zoom. templates/explorer.js draws it."""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import to_hex

from veloflow.figures.style import FAINT, SHARES, Colours, palette
from veloflow.figures.tables import shuffled
from veloflow.reporting.blocks import Explorer
from veloflow.reporting.results import Results

MOST_CELLS = 100_000
_MOST_FATES = 30
_MISSING = 255  # in place of a share, which is stored as 0 to 250


def explorer(results: Results) -> Explorer:
    cells = shuffled(results.cells, MOST_CELLS)
    views = [_names("Cell type", cells["cell_type"], results.colours)]
    if "sample" in cells and cells["sample"].nunique() > 1:
        views.append(_names("Sample", cells["sample"], palette(sorted(cells["sample"].unique()))))
    views += [
        _shares(name.capitalize(), cells[name])
        for name in ("pseudotime", "confidence")
        if name in cells
    ]
    fates = results.fates.reindex(cells.index)
    if fates.shape[1] > 1:
        likeliest = fates.fillna(0).idxmax(axis=1).where(fates.notna().any(axis=1), "none")
        views.append(_names("Likeliest fate", likeliest, {"none": FAINT, **results.path_colours}))
    views += [_shares(f"Fate: {name}", fates[name]) for name in fates.columns[:_MOST_FATES]]
    positions = {axis: _packed(_spread(cells[axis]), "<u2") for axis in "xy"}
    sampled = f" It holds {MOST_CELLS:,} of the cells." * (len(results.cells) > MOST_CELLS)
    return Explorer(
        "Choose what colours the cells. Drag to zoom and double-click to zoom out. Click a name "
        f"in the key to hide it, or double-click to see it alone.{sampled}",
        {**positions, "views": views},
    )


def _spread(values: pd.Series) -> pd.Series:
    return (values - values.min()) / (np.ptp(values.to_numpy()) or 1) * 65535


def _packed(values: Iterable[float], dtype: str) -> str:
    return b64encode(np.rint(np.asarray(values, float)).astype(dtype).tobytes()).decode()


def _names(title: str, names: pd.Series, colours: Colours) -> dict[str, Any]:
    found = set(names.unique())
    present = pd.Index([name for name in colours if name in found])
    return {
        "title": title,
        "names": list(map(str, present)),
        "colours": [colours[name] for name in present],
        "codes": _packed(present.get_indexer(names), "<u2"),
    }


def _shares(title: str, values: pd.Series) -> dict[str, Any]:
    colormap = colormaps["viridis"] if values.name == "pseudotime" else SHARES
    return {
        "title": title,
        "scale": [(step, to_hex(colormap(step))) for step in np.linspace(0, 1, 13).tolist()],
        "shares": _packed((values.clip(0, 1) * 250).fillna(_MISSING), "u1"),
    }
