"""Trained models as they are kept in an AnnData: plain arrays, so loading one runs no code."""

from collections.abc import Collection

import numpy as np
from anndata import AnnData

from veloflow import fields
from veloflow.errors import InputError
from veloflow.kinetics import oriented, published
from veloflow.kinetics.network import Device, choose_device
from veloflow.kinetics.output import Layers, Model

FORMAT_VERSION = 1
RATES = ("alpha", "beta", "gamma")


def keep(adata: AnnData, method: str, arrays: Model) -> None:
    fields.record(adata)["model"] = {
        "format_version": FORMAT_VERSION,
        "method": method,
        "genes": adata.var_names.to_numpy(object),
        "arrays": arrays,
    }


def predict(adata: AnnData, wanted: Collection[str], device: Device) -> Layers:
    model = fields.record(adata).get("model")
    if model is None:
        raise InputError("There is no trained model. Run veloflow.velocity with a DeepVelo method.")
    if model["format_version"] > FORMAT_VERSION:
        raise InputError("This model was saved by a newer veloflow. Upgrade to open it.")
    if not np.array_equal(model["genes"], adata.var_names):
        raise InputError("The model needs all the genes that it was trained on, in their order.")
    layers = adata.layers["Ms"], adata.layers["Mu"]
    if model["method"] == "deepvelo":
        return published.predict(model["arrays"], *layers, wanted, choose_device(device))
    graph = adata.obsp["connectivities"]
    return oriented.predict(model["arrays"], *layers, graph, wanted, choose_device(device))


def rates(adata: AnnData, names: Collection[str] = RATES, *, device: Device = "auto") -> Layers:
    """The cell- and gene-specific rates, from the model in `adata`: each cells x genes.

    `velocity = beta * Mu - gamma * Ms`. `deepvelo` has `alpha` only if it was trained with
    `unspliced=True`. `names` may also hold `velocity` and `velocity_unspliced`.
    """
    return predict(adata, names, device)
