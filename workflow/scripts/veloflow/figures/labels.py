"""Names beside points, placed so that none covers another."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.text import Annotation, Text

from veloflow.figures.style import MUTED

_MARGIN = 2.5  # points between two labels
_LEADER_FROM = 4  # a label further than this many points from its anchor gets a line to it
_ANGLES = np.pi / 2 + np.linspace(0, 2 * np.pi, 16, endpoint=False)
_RADII = np.r_[0, np.geomspace(5, 400, 40)]
_OFFSETS = (_RADII[:, None, None] * np.c_[np.cos(_ANGLES), np.sin(_ANGLES)]).reshape(-1, 2)


class _Placer(Artist):
    """Moves the labels just before they are drawn, when the axes has its final size."""

    def __init__(self, ax: Axes, labels: list[Annotation], clearance: float) -> None:
        super().__init__()
        self._ax, self._labels, self._clearance = ax, labels, clearance
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        point = renderer.points_to_pixels(1.0)
        low, high = self._ax.bbox.get_points() / point
        anchors = self._ax.transData.transform([label.xy for label in self._labels]) / point
        centres = anchors if self._clearance else np.empty((0, 2))
        halves = np.full_like(centres, self._clearance)
        for label, anchor in zip(self._labels, anchors, strict=True):
            label.set_visible(True)
            half = np.array(Text.get_window_extent(label, renderer).size) / point / 2 + _MARGIN
            places = anchor + _OFFSETS
            inside = ((places - half >= low) & (places + half <= high)).all(axis=1)
            covers = (np.abs(places[:, None] - centres) < half + halves).all(axis=2).any(axis=1)
            free = np.flatnonzero(inside & ~covers)
            label.set_visible(free.size > 0)
            if free.size:
                offset = _OFFSETS[free[0]]
                label.xyann = tuple(offset)
                gap = np.abs(offset) - half - self._clearance
                assert label.arrow_patch is not None
                label.arrow_patch.set_visible(gap.max() > _LEADER_FROM)
                centres, halves = np.vstack([centres, anchor + offset]), np.vstack([halves, half])


def label_points(
    ax: Axes, points: np.ndarray, names: Sequence[str], size: float = 8.5, clearance: float = 0
) -> None:
    """Label each point. Earlier names get the nearer places; one that fits nowhere is left out.

    No label comes within `clearance` points of any of the points.
    """
    if not len(names):
        return
    labels = [
        ax.annotate(
            name,
            tuple(point),
            (0, 0),
            textcoords="offset points",
            ha="center",
            va="center",
            fontsize=size,
            zorder=10,
            in_layout=False,
            bbox={"boxstyle": "round,pad=0.2", "fc": "#ffffffdd", "ec": "none"},
            arrowprops={"arrowstyle": "-", "color": MUTED, "lw": 0.6, "shrinkA": 0, "shrinkB": 0},
        )
        for point, name in zip(points, names, strict=True)
    ]
    ax.add_artist(_Placer(ax, labels, clearance))
