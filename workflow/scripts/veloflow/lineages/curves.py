"""Principal curves (Hastie and Stuetzle), and the order of cells along them."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import BSpline
from scipy.optimize import brentq

_SPLINES = 32
_VERTICES = 200
_BLOCK = 8192
_ROUNDS = 10
_TOLERANCE = 0.001
_SUPPLE = 8
_HARMONICS = 3


@dataclass
class Curve:
    """A line through points, and how far along it each point lies, from 0 to 1."""

    vertices: np.ndarray
    progress: np.ndarray
    tangents: np.ndarray
    error: float


def smooth(progress: np.ndarray, points: np.ndarray, freedom: float = 5) -> np.ndarray:
    """Vertices of a cubic smoothing spline of the points, at even steps of progress (0 to 1)."""
    knots = np.arange(-3, _SPLINES + 1) / (_SPLINES - 3)
    design = BSpline.design_matrix(progress, knots, 3)
    gram = (design.T @ design).toarray() / len(points)
    bends = np.diff(np.eye(_SPLINES), 2, axis=0)

    def system(log_penalty: float) -> np.ndarray:
        return gram + 10**log_penalty * bends.T @ bends + 1e-12 * np.eye(_SPLINES)  # type: ignore[no-any-return]

    def surplus(log_penalty: float) -> float:
        return float(np.trace(np.linalg.solve(system(log_penalty), gram))) - freedom

    # A handful of points cannot use up the degrees of freedom at any penalty.
    log_penalty = brentq(surplus, -6, 4, xtol=0.01) if surplus(-6) > 0 else -6
    weights = np.linalg.solve(system(log_penalty), design.T @ points / len(points))
    return BSpline(knots, weights, 3)(np.linspace(0, 1, _VERTICES))  # type: ignore[no-any-return]


def project(points: np.ndarray, vertices: np.ndarray) -> Curve:
    """Drop each point on its nearest segment. The two outer segments run on without end."""
    steps = np.diff(vertices, axis=0)
    lengths = np.linalg.norm(steps, axis=1).clip(1e-12)
    middles = vertices[:-1] + steps / 2
    halved_norms = (middles**2).sum(1) / 2
    blocks = np.array_split(points, len(points) // _BLOCK + 1)
    segment = np.concatenate([(block @ middles.T - halved_norms).argmax(1) for block in blocks])
    tangents = (steps / lengths[:, None])[segment]
    offsets = points - vertices[segment]
    along = (offsets * tangents).sum(1)
    arc = (np.cumsum(lengths) - lengths)[segment] + along
    error = float((offsets**2).sum() - (along**2).sum())
    return Curve(vertices, unit_range(arc), tangents, error)


def unit_range(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / (np.ptp(values) or 1)  # type: ignore[no-any-return]


def principal_curve(points: np.ndarray) -> Curve:
    """Smooth and project in turn from the first principal component, as R's princurve does."""
    centred = points - points.mean(0)
    axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    curve = project(points, points.mean(0) + np.outer([0, 1], axis))
    for _ in range(_ROUNDS):
        before, curve = curve, project(points, smooth(curve.progress, points))
        if abs(before.error - curve.error) <= _TOLERANCE * before.error:
            break
    return curve


def open_progress(points: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """Refine a rough order. More rounds would let the curve wander within a thick cloud."""
    return project(points, smooth(unit_range(rough), points, _SUPPLE)).progress


def closed_progress(points: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """Refine rough phases (0 to 1) on a closed curve made of a few harmonics."""

    def waves(phase: np.ndarray) -> np.ndarray:
        angles = 2 * np.pi * np.outer(phase, np.arange(_HARMONICS + 1))
        return np.hstack([np.cos(angles), np.sin(angles[:, 1:])])

    for _ in range(2):
        weights = np.linalg.lstsq(waves(rough), points)[0]
        rough = project(points, waves(np.linspace(0, 1, _VERTICES)) @ weights).progress
    return rough
