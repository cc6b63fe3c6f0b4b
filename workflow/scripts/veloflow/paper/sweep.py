"""How the scores change as one setting is varied."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from anndata import AnnData

from veloflow.estimation import Method, velocity
from veloflow.preprocessing import preprocess
from veloflow.scoring.measures import scores

type Settings = Mapping[str, Any]


def sweep(
    counts: AnnData,
    setting: str,
    values: Sequence[float],
    *,
    preprocessing: Settings,
    methods: Mapping[Method, Settings],
    transitions: Sequence[Sequence[str]] = (),
) -> pd.DataFrame:
    """setting, setting_value, method, score and value.

    The setting belongs to `preprocessing` if that has it, and otherwise to each method that has
    it. A method that it cannot affect is fitted once, and gives the same scores at every value.
    """
    early = setting in preprocessing
    parts, latest = [], {}
    for place, value in enumerate(values):
        if early or not place:
            adata = counts.copy()
            preprocess(adata, **{**preprocessing, **({setting: value} if early else {})})
        for method, own in methods.items():
            change = {setting: value} if setting in own and not early else {}
            if early or change or not place:
                velocity(adata, method, **{**own, **change})
                latest[method] = scores(adata, transitions=transitions, check_names=False)
            parts.append(latest[method].assign(setting=setting, setting_value=value))
    runs = pd.concat(parts)
    return runs.loc[
        runs["group"] == "all", ["setting", "setting_value", "method", "score", "value"]
    ]
