from io import BytesIO
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.colors import to_rgba_array
from matplotlib.text import Text
from report_cases import fan

from veloflow.figures import genes, maps
from veloflow.figures.labels import label_points
from veloflow.figures.pathways import theme_table
from veloflow.figures.style import PALETTE, grid, palette, style, wrap
from veloflow.figures.tables import cell_table, gene_positions, transition_table, type_colours

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "normal": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


@pytest.fixture(autouse=True)
def _style():
    with style():
        yield


@pytest.mark.parametrize("vision", VISION)
def test_colours_stay_apart_for_colour_blind_readers(vision):
    rgb = to_rgba_array(PALETTE)[:, :3]
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    xyz = np.clip(linear @ np.transpose(VISION[vision]), 0, 1) @ TO_XYZ.T / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    lab = np.c_[116 * y, 500 * (x - y), 200 * (y - z)]
    for count, least in (8, 15), (30, 10):
        assert min(np.linalg.norm(a - b) for a, b in combinations(lab[:count], 2)) > least


def test_a_lineage_takes_its_cell_types_colour_and_no_other_types():
    types = palette(["Ductal", "Beta"])
    lineages = palette(["Beta 2", "Beta"], types)
    assert lineages["Beta"] == types["Beta"]
    assert lineages["Beta 2"] not in types.values()


def assert_apart(figure, ax, expected):
    figure.savefig(BytesIO(), format="raw")
    boxes = [Text.get_window_extent(label) for label in ax.texts if label.get_visible()]
    assert len(boxes) == expected
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(ax.bbox.contains(*corner) for box in boxes for corner in box.get_points())


@pytest.mark.parametrize("types", [8, 30])
def test_every_type_is_labelled_without_overlap(types):
    adata, _ = fan([f"Differentiating interneurons {n}" for n in range(types)])
    figure, (ax,) = grid(1, 1, (10.5, 5.6))
    maps.transition_map(ax, cell_table(adata), transition_table(adata), type_colours(adata))
    assert_apart(figure, ax, types)


@settings(max_examples=10)
@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=1, max_size=15))
def test_labels_never_overlap_wherever_their_points_lie(points):
    figure, (ax,) = grid(1, 1, (5, 4))
    ax.set_axis_off()
    label_points(ax, np.array(points), [f"$type {n}" for n in range(len(points))])
    assert_apart(figure, ax, len(points))


@given(st.text("ab ", min_size=1), st.integers(10, 40))
def test_shortened_names_keep_their_ending(stem, width):
    assert wrap(f"{stem} 12", width, lines=1).endswith("12")
    assert len(wrap(f"{stem} 12", width, lines=1)) <= width


def test_streams_follow_the_arrows_avoid_gaps_and_fade_with_confidence():
    rng = np.random.default_rng(0)
    angle, radius = rng.uniform(0, 2 * np.pi, 4000), rng.uniform(0.7, 1, 4000)
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    ring = pd.DataFrame({"x": x, "y": y, "dx": -y, "dy": x, "confidence": 1.0 * (x > 0)})
    figure, (ax,) = grid(1, 1, (4, 4))
    maps.streams(ax, ring)
    figure.savefig(BytesIO(), format="pdf")
    lines, heads = ax.collections
    assert (heads.X * heads.V - heads.Y * heads.U > 0.5).all()
    start, end = np.transpose(lines.get_segments(), (1, 0, 2))
    turn = start[:, 0] * end[:, 1] - start[:, 1] * end[:, 0]
    assert (turn[(start != end).any(axis=1)] > 0).all()
    assert np.linalg.norm(start, axis=1).min() > 0.55
    opacity = lines.get_colors()[:, 3]
    assert opacity[start[:, 0] < -0.3].max() < 0.2
    assert opacity[start[:, 0] > 0.3].min() > 0.9


def test_cells_at_rest_get_no_streams():
    _, (ax,) = grid(1, 1, (4, 4))
    maps.streams(ax, pd.DataFrame({"x": [0, 1, 2], "y": [0, 1, 0], "dx": 0.0, "dy": 0.0}))
    assert not ax.collections


def test_transitions_run_from_scvelos_columns_to_its_rows():
    links = transition_table(fan(["Stem", "Middle", "End"], cells=50)[0])
    assert links[["source", "target"]].to_numpy().tolist() == [
        ["Stem", "Middle"],
        ["Middle", "End"],
    ]


def test_trends_follow_the_lineages_own_cells():
    time = pd.Series(np.random.default_rng(0).random(6000))
    own = pd.Series(np.arange(6000) % 2, dtype=float)
    trends = genes.trend_table(pd.DataFrame({"gene": np.where(own, time, 50)}), time, own)
    np.testing.assert_allclose(trends["expression"], trends["progress"], atol=0.05)


def test_genes_are_found_by_exact_name_then_symbol_then_any_case():
    adata = fan(["Stem", "End"], cells=20)[0][:, :3].copy()
    adata.var["symbol"] = ["Gene1", "ins1", "Ins1"]
    found = gene_positions(adata, ["Gene1", "Ins1", "ins1", "GENE2", "Gcg"])
    assert found == {"Gene1": 1, "Ins1": 2, "ins1": 1, "GENE2": 2}


def test_themes_are_linked_groups_named_after_their_best_pathway():
    _, tables = fan(["Stem", "End"], cells=20)
    themes = theme_table(tables["enrichment"][::-1], tables["enrichment_map"], "lineage")
    found = themes[["theme", "theme_size"]].drop_duplicates().to_numpy().tolist()
    assert found == [["End programme 0", 3], ["End programme 4", 2]]
