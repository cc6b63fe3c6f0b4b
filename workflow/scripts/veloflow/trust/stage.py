"""Measuring the evidence for one method's arrows."""

from dataclasses import asdict

import numpy as np
from anndata import AnnData

from veloflow import fields
from veloflow.edges import diffuse, unit
from veloflow.orientation import Evidence
from veloflow.trust.halves import Halves, cross_check
from veloflow.trust.verdict import Measurements, decide

# Among 64 coordinates, a cosine this high is already well above chance.
GOOD_COSINE = 0.2


def _cosines(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("cd,cd->c", unit(first), unit(second))  # type: ignore[no-any-return]


def _following(adata: AnnData, evidence: Evidence) -> np.ndarray:
    """Per sampled cell, the cosine of the method's velocity and the flow, on its velocity genes."""
    space, genes = evidence.space, adata.var["velocity_genes"].to_numpy(bool)
    velocity = adata.layers["velocity"][np.ix_(evidence.cells, genes)] / space.spread[0, genes]
    flow = evidence.smooth_directions @ (space.loadings[0][:, genes] @ space.axes[genes])
    return _cosines(velocity @ space.axes[genes], flow)


def _support(evidence: Evidence, halves: Halves) -> np.ndarray:
    """Per sampled cell, how well each half's counts bear out the other half's flow."""
    first, second = (evidence.flow.averaging @ hints for hints in halves.hints)
    return (_cosines(halves.directions[0], second) + _cosines(halves.directions[1], first)) / 2


def _spread_to_all(adata: AnnData, cells: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Cells outside the sample take the mean of the sampled cells around them."""
    known = np.zeros((adata.n_obs, 2), np.float32)
    known[cells] = np.column_stack([values, np.ones(len(cells))])
    total, weight = diffuse(adata.obsp["connectivities"], known, 3).T
    spread = total / weight.clip(1e-20)
    spread[cells] = values
    return spread  # type: ignore[no-any-return]


def assess(adata: AnnData, evidence: Evidence) -> None:
    """Writes `obs.confidence` and `uns.veloflow.verdict`."""
    halves = cross_check(evidence)
    agreement, following = _cosines(*halves.directions), _following(adata, evidence)
    obs, record = adata.obs, fields.record(adata)
    found = Measurements(
        coupling=float(record["coupling"]),
        lead_score=halves.lead_score,
        leading_share=halves.leading_share,
        halves_agreement=float(np.average(agreement, weights=evidence.speeds)),
        following_share=float(np.average(following > 0, weights=evidence.speeds)),
        genes=adata.n_vars,
        unspliced_share=fields.unspliced_share(adata),
        sample_mixing=float(obs["sample_mixing"].mean()) if "sample_mixing" in obs else 1.0,
    )
    trust, reasons = decide(found)
    borne_out = np.tanh(np.clip([_support(evidence, halves), following], 0, 1) / GOOD_COSINE)
    confidence = borne_out.prod(axis=0) * agreement.clip(0, 1) * (trust != "none")
    obs["confidence"] = _spread_to_all(adata, evidence.cells, confidence)
    record["verdict"] = {"trust": trust, "reasons": reasons, "evidence": asdict(found)}
