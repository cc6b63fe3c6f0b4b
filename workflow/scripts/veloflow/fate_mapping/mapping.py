"""From velocity to the table of fates."""

import logging
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd
from anndata import AnnData

from veloflow import fields
from veloflow.errors import InputError
from veloflow.fate_mapping.absorption import IllConditionedError, absorption
from veloflow.fate_mapping.gpcca import stable_macrostates
from veloflow.fate_mapping.kernel import transition_matrix
from veloflow.fate_mapping.states import latest_cells, name_states

logger = logging.getLogger(__name__)

_FEW_CELLS = 10


def fates(
    adata: AnnData,
    *,
    terminal_states: Sequence[str] = (),
    method: Literal["ends", "gpcca"] = "ends",
    macrostates: int | None = None,
    velocity_weight: float = 0.8,
    seed: int = 0,
) -> pd.DataFrame:
    """Each cell's chance of reaching each terminal state, on CellRank's random walk.

    `terminal_states` names cell types. Without it the states are the `ends` of the flow, or the
    stable ones among CellRank's `macrostates` (`gpcca`). Returns `cell`, `lineage`, `probability`.

    Writes `obs["terminal_state"]`, `obsm["fate_probabilities"]` (NaN for a cell that reaches no
    state) and `uns["veloflow"]["fates"]` with the `method`, the `lineages` in order and `notes`.
    """
    fields.require(adata, "method", "velocity")
    types = fields.cell_types(adata)
    if isinstance(terminal_states, str):
        terminal_states = [terminal_states]
    if len(terminal_states):
        states = latest_cells(types, adata.obs["velocity_pseudotime"].to_numpy(), terminal_states)
    elif method == "gpcca":
        found = stable_macrostates(transition_matrix(adata, velocity_weight), macrostates)
        states = name_states(types, found)
    elif method == "ends":
        from veloflow.lineages.ends import find_ends

        states = name_states(types, find_ends(adata, seed))
    else:
        raise InputError(f"fates.method is {method!r}. Choose 'ends' or 'gpcca'.")
    logger.info("Terminal states: %s", ", ".join(states) or "none")

    if states:
        chances, notes = _probabilities(adata, list(states.values()), velocity_weight)
        notes += _cautions(chances, list(states))
    else:
        chances = np.empty((adata.n_obs, 0))
        notes = [
            "No terminal state was found, so there are no fates or drivers: the cells may be "
            "cycling or at rest. If you know the ends, name them under `fates.terminal_states`."
        ]
    for note in notes:
        logger.info(note)

    codes = np.full(adata.n_obs, -1)
    for code, cells in enumerate(states.values()):
        codes[cells] = code
    adata.obs["terminal_state"] = pd.Categorical.from_codes(codes, pd.Index(states, dtype=object))
    adata.obsm["fate_probabilities"] = chances
    fields.record(adata)["fates"] = {
        "method": "named" if len(terminal_states) else method,
        "lineages": list(states),
        "notes": notes,
    }
    return fate_table(adata)


def fate_table(adata: AnnData) -> pd.DataFrame:
    """The last fates computed, with a row per cell and lineage."""
    lineages = np.array(fields.require(adata, "fates", "fates")["lineages"], object)
    chances = adata.obsm["fate_probabilities"]
    cells, columns = np.nonzero(np.isfinite(chances))
    return pd.DataFrame(
        {
            "cell": adata.obs_names.to_numpy(object)[cells],
            "lineage": lineages[columns],
            "probability": chances[cells, columns],
            "trust": fields.trust(adata),
        }
    )


def _probabilities(
    adata: AnnData, states: list[np.ndarray], velocity_weight: float
) -> tuple[np.ndarray, list[str]]:
    """Where the flow traps walks in an end that is no terminal state, a weaker flow frees them."""
    notes = []
    for weight in (velocity_weight, velocity_weight / 2, velocity_weight / 8, 0):
        try:
            chances = absorption(transition_matrix(adata, weight), states)
        except IllConditionedError:
            logger.info("The solution at velocity weight %g failed its check", weight)
            continue
        if weight != velocity_weight:
            notes.append(
                "The flow holds cells in a place that is not among the terminal states. Velocity's "
                f"weight was lowered from {velocity_weight:g} to {weight:g} to get valid "
                "probabilities. A terminal state may be missing."
            )
        return chances, notes
    return np.full((adata.n_obs, len(states)), np.nan), [
        "No valid probabilities could be computed, since some cells are all but cut off from the "
        "terminal states. Name a terminal state for each group of cells, or remove such groups."
    ]


def _cautions(chances: np.ndarray, lineages: list[str]) -> list[str]:
    reaching = chances[np.isfinite(chances[:, 0])]
    if not len(reaching):
        return []
    notes = []
    if stranded := len(chances) - len(reaching):
        notes.append(f"{stranded} cells are not connected to a terminal state and have no fate.")
    if len(lineages) == 1:
        notes.append(f"{lineages[0]} is the only fate, so its drivers follow pseudotime.")
    likeliest = np.bincount(reaching.argmax(axis=1), minlength=len(lineages))
    return notes + [
        f"{name} is the likeliest fate of only {count} cells, so its drivers are uncertain."
        for name, count in zip(lineages, likeliest, strict=True)
        if count <= _FEW_CELLS
    ]
