"""Evenly spaced lines that follow the cells' arrows.

All lines are traced at once. matplotlib's streamplot traces them one by one, which took most of
each figure's time.
"""

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter, map_coordinates

_GRID = 60
_STEP, _STEPS_EACH_WAY, _FEWEST_STEPS = 0.4, 45, 8
_RESTING = 0.005  # of the speed of fast cells


def trace(cells: pd.DataFrame, across: int) -> pd.DataFrame:
    """Points in order: line, x, y, speed (1 is fast) and confidence (1 if the cells have none).

    Up to `across` lines fit side by side. None runs where cells are absent or at rest.
    """
    positions = cells[["x", "y"]].to_numpy(float)
    spacing = np.where(np.ptp(positions, axis=0), np.ptp(positions, axis=0), 1) / (_GRID - 5)
    origin = positions.min(axis=0) - 2 * spacing
    values = cells.reindex(columns=["dx", "dy", "confidence"], fill_value=1.0).fillna(0)
    (dx, dy, confidence), inhabited = _local_means((positions - origin) / spacing, values)
    speed = np.hypot(dx, dy) * inhabited
    if speed.any():
        speed = np.minimum(speed / np.quantile(speed[speed > 0], 0.9), 1)
    flow = np.where(speed > _RESTING, dx / spacing[0] + 1j * dy / spacing[1], np.nan)

    lattice = (np.arange(across) + 0.5) * (_GRID - 1) / across
    seeds = np.add.outer(lattice, 1j * lattice).ravel()
    seeds = seeds[np.isfinite(_at(flow, seeds))]
    paths = np.c_[_follow(-flow, seeds)[:, ::-1], seeds, _follow(flow, seeds)]
    lines = _thinned(paths, across)
    points = np.concatenate([np.empty(0, complex), *lines])
    x, y = (np.c_[points.real, points.imag] * spacing + origin).T
    line = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
    along = {"speed": _at(speed, points), "confidence": _at(confidence, points)}
    return pd.DataFrame({"line": line, "x": x, "y": y, **along})


def _local_means(places: np.ndarray, values: pd.DataFrame) -> tuple[list[np.ndarray], np.ndarray]:
    """Each column's mean around each grid point, and the points that have cells nearby."""
    square = np.rint(places).astype(int) @ [_GRID, 1]

    def total(weights: pd.Series | None, width: float) -> np.ndarray:
        sums = np.bincount(square, weights, _GRID**2).astype(float)
        return gaussian_filter(sums.reshape(_GRID, _GRID), width, mode="constant")

    near, mass = total(None, 0.9), total(None, 1.3).clip(1e-12)
    inhabited = near > 0.08 * np.median(near.ravel()[square])
    return [total(values[name], 1.3) / mass for name in values], inhabited


def _at(grid: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Interpolated at points x + iy. NaN where a point is NaN or off the grid."""
    places = np.nan_to_num([points.real, points.imag], nan=-1)
    return map_coordinates(grid, places, order=1, cval=np.nan)


def _follow(flow: np.ndarray, points: np.ndarray) -> np.ndarray:
    """Points x steps by the midpoint rule; NaN once a path has left the flow or met a sink."""

    def heading(points: np.ndarray) -> np.ndarray:
        return np.exp(1j * np.angle(_at(flow, points)))

    path = []
    for _ in range(_STEPS_EACH_WAY):
        first = heading(points)
        second = heading(points + _STEP / 2 * first)
        points = np.where(np.abs(second - first) < 0.5, points + _STEP * second, np.nan)
        path.append(points)
    return np.transpose(path)


def _thinned(paths: np.ndarray, across: int) -> list[np.ndarray]:
    """The longest paths first, each cut where it enters a square that an earlier one crosses."""
    known = np.isfinite(paths)
    scaled = np.nan_to_num(paths) * across / (_GRID - 1)
    column, row = (part.astype(int).clip(0, across - 1) for part in (scaled.real, scaled.imag))
    squares = np.where(known, column * across + row, -1)
    taken = np.r_[np.zeros(across**2, bool), True]  # the last stands for every missing point
    lines, seed = [], _STEPS_EACH_WAY
    for path in np.argsort(-known.sum(axis=1), kind="stable"):
        if not taken[squares[path, seed]]:
            stops = np.r_[-1, np.flatnonzero(taken[squares[path]]), paths.shape[1]]
            part = slice(stops[stops < seed][-1] + 1, stops[stops > seed][0])
            if part.stop - part.start >= _FEWEST_STEPS:
                taken[squares[path, part]] = True
                lines.append(paths[path, part])
    return lines
