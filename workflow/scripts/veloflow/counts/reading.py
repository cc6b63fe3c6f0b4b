"""One way in for every form of counts."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

import h5py
import pandas as pd
from anndata import AnnData

from veloflow import ledger
from veloflow.counts import embeddings, h5ad, loom
from veloflow.counts.barcodes import match_cells
from veloflow.counts.folders import read_folder
from veloflow.counts.layers import (
    CELLS_TO_LOOK_AT,
    as_counts,
    check_signal,
    check_values,
    find_layers,
)
from veloflow.counts.names import name_cells, name_genes
from veloflow.errors import InputError
from veloflow.fields import record
from veloflow.files import PathLike
from veloflow.reads.cells import read_barcodes
from veloflow.reads.matrices import assign_ambiguous

logger = logging.getLogger(__name__)


def read_counts(
    path: PathLike,
    *,
    nuclei: bool = False,
    barcodes: PathLike | None = None,
    ambiguous: bool = True,
) -> AnnData:
    """Read an h5ad or loom file, or a STARsolo, alevin-fry or kb folder.

    Layers named mature, nascent and ambiguous become spliced and unspliced: the ambiguous
    molecules count as spliced in cells and as unspliced in `nuclei`. `barcodes` names a file
    that lists the cells to keep.

    The result has the layers `spliced`, `unspliced` and, unless `ambiguous` is false or the file
    has none, `ambiguous`, all CSR in float32, and no X. Cells and genes have distinct names.
    `obs.sample`, `var.gene_id` and `var.symbol` are set where known, and `uns.veloflow.layers`
    says how the layers were mapped.
    """
    if Path(path).is_dir():
        return _read_folder(path, nuclei, barcodes, ambiguous)
    with _opened(path) as (file, reader):
        adata = _annotations(file, reader)
        names = find_layers(file.get("layers", ()), path)
        if "spliced" in names and not ambiguous:
            names.pop("ambiguous", None)
        layers = {k: reader.read_layer(file["layers"][v], adata.n_obs) for k, v in names.items()}
    _set_layers(adata, layers, names, path, nuclei)
    if not ambiguous:
        adata.layers.pop("ambiguous", None)
    if barcodes:
        listed = pd.Series("", read_barcodes(barcodes))
        return adata[match_cells(pd.Series("", adata.obs_names), listed, barcodes) >= 0].copy()
    return adata


def clean_counts(adata: AnnData, *, nuclei: bool = False) -> None:
    """Bring an AnnData in memory to the form that `read_counts` gives, and begin its ledger.

    Other layers and annotations stay, and clean layers are not copied.
    """
    if adata.is_view:
        adata._init_as_actual(adata.copy())
    names = find_layers(filter(None, adata.layers), "The AnnData")
    if "spliced" in names:
        names.pop("ambiguous", None)
    layers = {key: as_counts(adata.layers[name]) for key, name in names.items()}
    _set_layers(adata, layers, names, "The AnnData", nuclei)
    adata.obs, adata.var = name_cells(adata.obs), name_genes(adata.var)
    if "input" not in record(adata):
        ledger.begin(adata)


def _set_layers(
    adata: AnnData, layers: dict[str, Any], names: dict[str, str], source: object, nuclei: bool
) -> None:
    for key, counts in layers.items():
        check_values(counts, names[key], source)
    rule = ", ".join(f"{key} = {name}" for key, name in names.items())
    if "mature" in layers:
        either = layers.get("ambiguous", as_counts(adata.shape))
        layers = assign_ambiguous(layers["mature"], layers["nascent"], either, nuclei)
        extra = " + ambiguous" * ("ambiguous" in names)
        rule = f"spliced = mature{extra * (not nuclei)}, unspliced = nascent{extra * nuclei}"
        logger.info("%s: %s", source, rule)
    check_signal(layers["spliced"], layers["unspliced"], source)
    for name in names.values():
        adata.layers.pop(name, None)
    adata.layers.update({key: as_counts(counts) for key, counts in layers.items()})
    record(adata).setdefault("layers", rule)


def look_at_counts(path: PathLike) -> tuple[AnnData, int]:
    """The annotations and about how many counts are not zero, after checking the first cells."""
    if Path(path).is_dir():
        adata = _read_folder(path, nuclei=False, barcodes=None, ambiguous=False)
        return AnnData(obs=adata.obs, var=adata.var), sum(x.nnz for x in adata.layers.values())
    with _opened(path) as (file, reader):
        adata = _annotations(file, reader)
        cells = min(adata.n_obs, CELLS_TO_LOOK_AT)
        filled = 0
        for name in find_layers(file.get("layers", ()), path).values():
            counts = reader.read_layer(file["layers"][name], cells)
            check_values(counts, name, path)
            filled += counts.nnz
    return adata, filled * adata.n_obs // cells


def _read_folder(
    path: PathLike, nuclei: bool, barcodes: PathLike | None, ambiguous: bool
) -> AnnData:
    found = read_folder(path, nuclei, barcodes)
    names = ["spliced", "unspliced", *["ambiguous"] * ambiguous]
    layers = {name: as_counts(found.layers[name]) for name in names}
    check_signal(layers["spliced"], layers["unspliced"], path)
    var = name_genes(found.var, by_symbol=True)
    return AnnData(obs=name_cells(found.obs), var=var, layers=layers, uns=found.uns)


@contextmanager
def _opened(path: PathLike) -> Iterator[tuple[h5py.File, ModuleType]]:
    if not Path(path).exists():
        raise InputError(f"{path} does not exist. Correct the path.")
    try:
        with h5py.File(path, "r") as file:
            if "col_attrs" not in file and "obs" not in file:
                raise InputError(
                    f"{path} is neither h5ad nor loom. Cell Ranger's matrices hold no unspliced "
                    "counts: list its `outs` folder under `bam` in a sample sheet."
                )
            yield file, loom if "col_attrs" in file else h5ad
    except (OSError, KeyError) as error:
        raise InputError(
            f"{path} is not a whole h5ad or loom file ({error}). "
            "Unpack it if it is compressed, or else copy or export it again."
        ) from error


def _annotations(file: h5py.File, reader: ModuleType) -> AnnData:
    obs, var, obsm = reader.read_annotations(file)
    if not len(obs) or not len(var):
        raise InputError(
            f"{file.filename} has {len(obs)} cells and {len(var)} genes. Export it again."
        )
    columns = embeddings.coordinate_columns(obs.select_dtypes("number"))
    obsm = {name: obs[axes].to_numpy(float) for name, axes in columns.items()} | obsm
    return AnnData(
        obs=name_cells(obs), var=name_genes(var), obsm=embeddings.usable(obsm, file.filename)
    )
