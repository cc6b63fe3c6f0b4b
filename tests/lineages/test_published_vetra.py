import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import directed_hausdorff, squareform
from scipy.stats import spearmanr

import veloflow
from veloflow.errors import InputError
from veloflow.lineages.curves import principal_curve
from veloflow.lineages.published import _distances


@pytest.mark.parametrize(
    ("case", "neighbours", "count"),
    [("chromaffin", 12, 2), ("dentate_gyrus", 30, 4), ("bifurcation", 12, 2)],
)
def test_groups_and_pseudotime_are_the_scripts(reference_data, case, neighbours, count):
    folder = reference_data / "vetra" / case
    positions = np.loadtxt(folder / "embedding.txt")
    arrows = np.loadtxt(folder / "delta_embedding.txt")
    found = veloflow.vetra(positions, arrows, count=count, neighbours=neighbours)
    ours = {frozenset(rows["cell"]): rows for _, rows in found.table.groupby("trajectory")}
    assert len(ours) == count
    for number in range(1, count + 1):
        cells = np.flatnonzero(np.loadtxt(folder / f"cell_select_{number}.txt"))
        rows = ours[frozenset(cells)]
        theirs = np.loadtxt(folder / f"trajectory_{number}.txt")[rows["cell"]]
        assert abs(spearmanr(rows["pseudotime"], theirs).statistic) >= 0.98
        curve = found.curves[found.curves["trajectory"] == rows["trajectory"].iloc[0]]
        heading = np.gradient(curve[["x", "y"]], axis=0)
        heading /= np.linalg.norm(heading, axis=1, keepdims=True)
        at = (rows["pseudotime"] * (len(heading) - 1)).round().astype(int)
        assert (heading[at] * arrows[rows["cell"]]).sum() > 0


@pytest.mark.parametrize("sign", [1, -1])
def test_pseudotime_is_arc_length_in_the_direction_of_the_arrows(sign):
    angle = np.linspace(0, 2.5, 200)
    positions = np.column_stack([np.cos(angle), np.sin(angle)])
    arrows = sign * 0.02 * np.column_stack([-np.sin(angle), np.cos(angle)])
    found = veloflow.vetra(positions, arrows, count=1)
    travelled = angle / 2.5 if sign > 0 else 1 - angle / 2.5
    assert found.table.sort_values("cell")["pseudotime"].tolist() == pytest.approx(
        travelled, abs=0.02
    )
    links = found.steps.dropna(subset="link")
    assert len(links) == 199
    assert (sign * (links["link"] - links["cell"]) > 0).all()


def test_more_trajectories_than_pieces_are_refused():
    positions = np.column_stack([np.arange(50.0), np.zeros(50)])
    with pytest.raises(InputError, match=r"1 linked pieces .* too few for 3"):
        veloflow.vetra(positions, np.tile([1.0, 0], (50, 1)), count=3)


@given(st.lists(st.integers(1, 8), min_size=2, max_size=5), st.integers(0, 99))
def test_distance_runs_from_the_smaller_piece_or_the_later(sizes, seed):
    bounds = np.cumsum([0, *sizes])
    points = np.random.default_rng(seed).normal(size=(bounds[-1], 4))
    pieces = np.split(points, bounds[1:-1])
    distances = squareform(_distances(points, bounds))
    for first, second in zip(*np.triu_indices(len(sizes), 1), strict=True):
        pair = sorted([pieces[second], pieces[first]], key=len)
        assert distances[first, second] == pytest.approx(directed_hausdorff(*pair)[0])


@given(st.integers(2, 40), st.integers(1, 40), st.integers(0, 99))
def test_a_curve_fits_few_and_repeated_points(cells, places, seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(places, 2))[rng.integers(places, size=cells)]
    progress = principal_curve(points).progress
    assert progress.min() == 0
    assert progress.max() == (np.ptp(points, axis=0).max() > 0)
