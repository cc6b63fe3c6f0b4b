"""Stages that change an AnnData step by step leave it as it was if they fail."""

from collections.abc import Callable
from copy import copy
from functools import wraps
from typing import Concatenate

from anndata import AnnData


def all_or_nothing[**Settings](
    stage: Callable[Concatenate[AnnData, Settings], None],
) -> Callable[Concatenate[AnnData, Settings], None]:
    """The matrices are kept without a copy, so the stage may replace them but not write in them."""

    @wraps(stage)
    def guarded(adata: AnnData, *args: Settings.args, **settings: Settings.kwargs) -> None:
        before = {key: dict(getattr(adata, key)) for key in ("obsm", "varm", "obsp", "varp")}
        before |= {"obs": adata.obs.copy(), "var": adata.var.copy(), "raw": adata.raw}
        before["layers"] = {None: adata.X, **adata.layers}
        before["uns"] = {key: copy(value) for key, value in adata.uns.items()}
        try:
            stage(adata, *args, **settings)
        except BaseException:
            adata._init_as_actual(**before)  # anndata has no public way to refill one in place.
            raise

    return guarded
