"""The velocity stage: fit a method, follow it on the graph, and judge it."""

import logging
import time
from importlib import import_module
from typing import Any, Literal, get_args

from anndata import AnnData

from veloflow import fields
from veloflow.errors import InputError, did_you_mean
from veloflow.flow import project
from veloflow.flow.fit_quality import published_velocity_genes, spliced_weight
from veloflow.kinetics import scvelo_models
from veloflow.orientation import Evidence, gather_evidence
from veloflow.orientation.genes import velocity_genes
from veloflow.trust.stage import assess
from veloflow.undoing import all_or_nothing

log = logging.getLogger(__name__)
Method = Literal[
    "deepvelo_oriented", "deepvelo", "scvelo_steady_state", "scvelo_stochastic", "scvelo_dynamical"
]
# Above this many cells x genes, the rates are not stored but given by `veloflow.rates`.
STORED_RATES = 10_000_000
FITTED_LAYERS = (
    *("velocity", "velocity_unspliced", "alpha", "beta", "gamma"),
    *("velocity_u", "variance_velocity", "fit_t", "fit_tau", "fit_tau_"),
)
BEFORE_VELOCITY = (
    *("layers", "input", "metadata_match_rate", "ledger", "cell_type", "basis", "coupling"),
)


def _forget_earlier_fit(adata: AnnData) -> None:
    for name in FITTED_LAYERS:
        adata.layers.pop(name, None)
    stale = [name for name in adata.var if str(name).startswith(("velocity_", "fit_"))]
    adata.var = adata.var.drop(columns=stale)
    adata.uns.pop("velocity_params", None)
    # The later stages' tables go too, or a report would show them beside other arrows.
    record = fields.record(adata)
    adata.uns["veloflow"] = {key: record[key] for key in BEFORE_VELOCITY if key in record}


def _evidence(adata: AnnData) -> Evidence:
    return gather_evidence(adata.layers["Ms"], adata.layers["Mu"], fields.representation(adata))


def _train(
    adata: AnnData, method: str, seed: int, device: Any, settings: dict[str, Any]
) -> Evidence | None:
    """Fit one of the networks. Returns the evidence, where that was gathered on the way."""
    from veloflow.kinetics import models, network, oriented, published

    settings = settings | {"seed": seed, "device": network.choose_device(device)}
    wanted = ["velocity", *(["velocity_unspliced"] if settings.get("unspliced") else [])]
    if adata.n_obs * adata.n_vars <= STORED_RATES:
        wanted += models.RATES
    if method == "deepvelo":
        evidence = None
        if settings.get("spliced_weight") is None:
            settings["spliced_weight"] = spliced_weight(adata)
        arrays = published.fit(adata.layers["Ms"], adata.layers["Mu"], **settings)
    else:
        evidence = _evidence(adata)
        settings.pop("unspliced", None)
        arrays = oriented.fit(evidence, **settings)
        genes = velocity_genes(evidence)
    models.keep(adata, method, arrays)
    adata.layers.update(models.predict(adata, wanted, device))
    adata.var["velocity_genes"] = published_velocity_genes(adata) if evidence is None else genes
    return evidence


@all_or_nothing
def velocity(
    adata: AnnData,
    method: Method = "deepvelo_oriented",
    *,
    seed: int = 0,
    device: Literal["auto", "cpu", "cuda"] = "auto",
    **settings: Any,
) -> None:
    """Estimate velocities from the layers `Ms` and `Mu`, in place, and judge them.

    `settings` are those of the method's section in config/README.md.

    Writes the layer `velocity`, `var.velocity_genes`, `obs.confidence`, `uns.veloflow.verdict` and
    all that `veloflow.project` writes. The networks also write `uns.veloflow.model`, the layers
    `alpha`, `beta` and `gamma` (for large data, call `veloflow.rates`), and with `unspliced=True`
    the layer `velocity_unspliced`. An earlier fit is replaced, and the tables that later stages
    made from it leave `uns.veloflow`. After an error, `adata` is as it was.
    """
    if method not in get_args(Method):
        raise InputError(f"There is no method {method!r}. {did_you_mean(method, get_args(Method))}")
    fields.require(adata, "basis", "preprocess")
    fields.neighbours(adata)
    _forget_earlier_fit(adata)
    log.info("Fitting %s to %d cells and %d genes", method, *adata.shape)
    # Loading a library is no part of the fit's time.
    import_module("scvelo" if method in scvelo_models.MODES else "veloflow.kinetics.models")
    started, evidence = time.perf_counter(), None
    if method in scvelo_models.MODES:
        scvelo_models.fit(adata, method, **settings)
    else:
        evidence = _train(adata, method, seed, device, settings)
    seconds = time.perf_counter() - started
    if adata.var["velocity_genes"].sum() < 2:
        raise InputError(f"{method} could fit under two genes. Try deepvelo_oriented.")
    log.info("Building the velocity graph")
    project(adata)
    assess(adata, evidence or _evidence(adata))
    fields.record(adata).update(method=method, seed=seed, seconds=seconds)
    log.info("Trust in the arrows: %s", fields.trust(adata))
