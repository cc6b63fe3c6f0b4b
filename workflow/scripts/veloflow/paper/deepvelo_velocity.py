"""DeepVelo's figures 2, 3 and 6: the velocity itself."""

from collections.abc import Iterator

import pandas as pd

from veloflow.paper import panels
from veloflow.paper.layout import Panel, Row
from veloflow.paper.sources import Dataset


def figure_2(data: Dataset) -> Iterator[Row]:
    """Streams, consistencies, and each named gene's phase portrait, velocity and expression."""
    yield panels.streams(data)
    yield panels.consistencies(data)
    for gene in data.genes:
        tables = {method: data.gene(gene, method) for method in data.compared}
        first = tables[data.compared[0]]
        row = [
            panels.phase_panel("Phase portrait", first, data.colours),
            *(_velocity_panel(method, table) for method, table in tables.items()),
            panels.value_panel("Expression", first, "spliced", None, if_empty=panels.NOT_MODELLED),
        ]
        yield Row(gene, row, height=3.0)


def _velocity_panel(method: str, gene: pd.DataFrame) -> Panel:
    most = float(gene["velocity"].abs().quantile(0.98)) if len(gene) else 0
    limits = (-(most or 1), most or 1)
    return panels.value_panel(method, gene, "velocity", limits, "coolwarm", panels.NOT_MODELLED)


def figure_3(data: Dataset) -> Iterator[Row]:
    """The cells laid out by their kinetic rates, and the first named gene's arrows per method."""
    by_rates = [
        panels.group_panel(method, data.table(method, "rate_map"), "cell_type", data.colours)
        for method in data.compared
        if method.startswith("deepvelo")
    ]
    if by_rates:
        yield Row(f"UMAP of the kinetic rates in {data.name}", by_rates, height=4.2, columns=2)
    for gene in data.genes[:1]:
        yield _arrows(data, gene, f"Velocity of {gene}")


def _arrows(data: Dataset, gene: str, title: str) -> Row:
    row = [
        panels.phase_panel(method, data.gene(gene, method), data.colours, arrows=True)
        for method in data.methods
    ]
    return Row(title, row, key=data.colours)


def figure_3_simulation(data: Dataset) -> Iterator[Row]:
    """The truth of the simulation, and each method's arrows on it."""
    cells = data.cells().assign(true_time=data.adata().obs["true_time"])
    truth = [panels.value_panel("True time", cells, "true_time", None)]
    truth += [
        panels.phase_panel(gene, data.gene(gene, data.methods[0]), data.colours)
        for gene in data.genes
    ]
    yield Row("The simulation with time-dependent rates", truth, height=3.0)
    yield panels.streams(data)
    for gene in data.genes[:1]:
        yield _arrows(data, gene, f"Velocity of {gene}")
    yield panels.directions(data)


def figure_6(data: Dataset) -> Iterator[Row]:
    """Streams, consistencies and direction."""
    yield panels.streams(data)
    yield panels.consistencies(data)
    yield panels.directions(data)
