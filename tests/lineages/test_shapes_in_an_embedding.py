from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import veloflow
from veloflow.errors import InputError

FORK = {"trunk": [(0, 0), (10, 0)], "up": [(10, 0), (18, 6)], "down": [(10, 0), (18, -6)]}
RING = [(5 * np.cos(angle), 5 * np.sin(angle)) for angle in np.linspace(0, 2 * np.pi, 25)]


def drawn(lines, seed=0, cells=300):
    """Noisy cells that move along named lines, with their share of the way as `time`."""
    rng, parts = np.random.default_rng(seed), []
    for name, corners in lines.items():
        starts, ends = np.array(list(pairwise(corners)), float).swapaxes(0, 1)
        time = rng.random(cells)
        piece, along = np.divmod(time * len(starts), 1)
        step = (ends - starts)[piece.astype(int)]
        places = starts[piece.astype(int)] + along[:, None] * step + rng.normal(0, 0.3, step.shape)
        arrows = step / np.linalg.norm(step, axis=1)[:, None] + rng.normal(0, 0.3, step.shape)
        part = pd.DataFrame(np.hstack([places, arrows]), columns=["x", "y", "dx", "dy"])
        parts.append(part.assign(type=name, time=time))
    return pd.concat(parts, ignore_index=True).rename(index="cell{}".format)


def traced(cells):
    return veloflow.vetra(cells[["x", "y"]], cells[["dx", "dy"]], cell_types=cells["type"])


def shares(found, cells):
    """Of each type's cells, the share on each trajectory."""
    types = cells.loc[found.table["cell"], "type"].to_numpy()
    return pd.crosstab(found.table["trajectory"], types) / cells["type"].value_counts()


@settings(max_examples=10)
@given(st.integers(0, 999), st.floats(0, 6.28), st.floats(-4, 4), st.floats(-4, 4))
def test_sisters_share_their_trunk_at_any_angle_and_scale(seed, angle, size, speed):
    cells = drawn(FORK, seed)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    cells[["x", "y"]] = cells[["x", "y"]].to_numpy() @ turn * 10**size
    cells[["dx", "dy"]] = cells[["dx", "dy"]].to_numpy() @ turn * 10**speed
    found = traced(cells)
    assert sorted(found.summary["trajectory"]) == ["down", "up"]
    on = shares(found, cells)
    assert min(*on["trunk"], on.loc["up", "up"], on.loc["down", "down"]) > 0.9
    assert max(on.loc["up", "down"], on.loc["down", "up"]) < 0.2
    time = cells["time"] + (cells["type"] != "trunk")
    for _, rows in found.table.set_index("cell").groupby("trajectory"):
        assert rows["pseudotime"].corr(time) > 0.98


def test_converging_lines_are_named_by_their_roots():
    cells = drawn({name: corners[::-1] for name, corners in FORK.items()})
    assert sorted(traced(cells).summary["trajectory"]) == ["trunk from down", "trunk from up"]


def test_a_root_in_the_middle_feeds_both_sides():
    cells = drawn({"left": [(0, 0), (-10, 0)], "right": [(0, 0), (10, 0)]})
    on = shares(traced(cells), cells)
    assert on.to_numpy() == pytest.approx(np.eye(2), abs=0.15)


def test_a_loop_is_one_closed_trajectory_in_the_direction_of_the_arrows():
    cells = drawn({"cycling": RING})
    found = traced(cells)
    assert found.summary[["trajectory", "cells", "closed"]].values.tolist() == [
        ["cycling loop", 300, True]
    ]
    lag = found.table.set_index("cell")["pseudotime"] - cells["time"]
    assert abs(np.exp(2j * np.pi * lag).mean()) > 0.98


def test_an_exit_from_a_loop_is_a_trajectory_of_its_own():
    summary = traced(drawn({"cycling": RING, "exit": [(5, 0), (15, 10)]})).summary
    assert dict(summary[["trajectory", "closed"]].values) == {"exit": False, "cycling loop": True}


def test_two_ways_round_to_one_end_are_no_loop():
    cells = drawn({"over": RING[:13], "under": RING[:11:-1]})
    assert traced(cells).summary[["cells", "closed"]].values.tolist() == [[600, False]]


def test_resting_cells_are_reported_as_unassigned():
    cells = drawn({"moving": [(0, 0), (20, 0)], "resting": [(0, 20), (0.1, 20)]})
    resting = cells["type"] == "resting"
    cells.loc[resting, ["dx", "dy"]] = np.random.default_rng(1).normal(0, 0.1, (300, 2))
    assert traced(cells).steps["assigned"].tolist() == (~resting).tolist()


@pytest.mark.parametrize("spread", [0, 1])
def test_no_flow_gives_empty_tables(spread):
    found = veloflow.vetra(np.random.default_rng(0).normal(0, spread, (60, 2)), np.zeros((60, 2)))
    assert found.table.columns.tolist() == ["cell", "trajectory", "pseudotime"]
    assert found.table.empty
    assert not found.steps["assigned"].any()


def test_rows_are_matched_by_cell():
    cells = drawn(FORK)
    mixed = cells.sample(frac=1, random_state=0)
    found = veloflow.vetra(cells[["x", "y"]], mixed[["dx", "dy"]], cell_types=mixed["type"])
    pd.testing.assert_frame_equal(found.table, traced(cells).table)
    with pytest.raises(InputError, match="must name the same cells"):
        veloflow.vetra(cells[["x", "y"]], mixed[["dx", "dy"]].iloc[1:])


@pytest.mark.parametrize(
    ("arrows", "message"),
    [
        (np.ones((19, 2)), "one row of each"),
        (np.ones((2, 20)), "a row for each of at least 10"),
        (np.full((20, 2), "a"), "table of numbers"),
        (np.where(np.eye(20, 2, -3), np.nan, 1), "2 cells are missing or infinite, first in row 3"),
    ],
)
def test_bad_arrows_are_refused(arrows, message):
    with pytest.raises(InputError, match=message):
        veloflow.vetra(np.arange(40).reshape(20, 2), arrows)
