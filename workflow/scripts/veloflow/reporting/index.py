"""The page that compares data sets, made from a small summary of each."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from veloflow.files import PathLike
from veloflow.reporting.blocks import table
from veloflow.reporting.page import write_page


def write_index(summaries: Mapping[str, Mapping[str, Any]], path: PathLike) -> None:
    """`summaries` go by the folder, beside `path`, that holds each data set's report."""
    cards = [{"folder": folder, **summary} for folder, summary in summaries.items()]
    names = [{"data set": card["name"], "verdict": card["trust"]} for card in cards]
    numbers = pd.DataFrame(name | card["numbers"] for name, card in zip(names, cards, strict=True))
    scores = pd.DataFrame(
        {"data set": card["name"], **row} for card in cards for row in card["scores"]
    ).pivot_table("value", ["data set", "method"], "score", sort=False)
    reading = "Compare methods within a data set: some data are harder than others."
    blocks = [
        table("Side by side", "An empty place marks a stage that was left out.", numbers),
        table("Scores", reading, scores.reset_index()),
    ]
    write_page("index.html", path, title="All data sets", cards=cards, blocks=blocks)
