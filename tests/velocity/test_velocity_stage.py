import subprocess
import sys
import warnings

import anndata
import numpy as np
import pytest
import torch

import veloflow
from veloflow import estimation, fields, ledger
from veloflow.edges import unit
from veloflow.errors import InputError
from veloflow.flow.fit_quality import steady_state_fit
from veloflow.orientation import evidence
from veloflow.simulation import simulate

needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


def cosines(adata, other):
    genes = adata.var["velocity_genes"].to_numpy()
    return (unit(adata.layers["velocity"][:, genes]) * unit(other[:, genes])).sum(axis=1)


def fitted(topology, method="deepvelo_oriented", **settings):
    adata = simulate(topology, **{"cells": 700, "genes": 500, "seed": 21} | settings)
    veloflow.preprocess(adata, cell_type="cell_type")
    veloflow.velocity(adata, method)
    return adata


def test_rates_are_positive_and_give_the_velocities(fitted_tree):
    layers = fitted_tree.layers
    assert all(layers[name].min() >= 0 for name in ("alpha", "beta", "gamma"))
    made = layers["beta"] * layers["Mu"]
    np.testing.assert_allclose(layers["velocity"], made - layers["gamma"] * layers["Ms"], atol=1e-3)
    np.testing.assert_allclose(layers["velocity_unspliced"], layers["alpha"] - made, atol=1e-3)
    assert (layers["beta"].std(axis=0) > 0).all()


@pytest.mark.parametrize("topology", ["tree", "cycle", "loop_with_exit", "converging", "burst"])
def test_the_default_beats_scvelo(topology):
    ours, theirs = fitted(topology), fitted(topology, "scvelo_stochastic")
    score, peer = (cosines(a, a.layers["true_velocity"]).mean() for a in (ours, theirs))
    assert score > max(peer, 0.8)


def test_resting_types_are_slow():
    adata = fitted("resting_and_moving", cells=1000)
    resting = adata.obs["cell_type"].str.startswith("resting").to_numpy(bool)
    lengths = np.linalg.norm(adata.layers["velocity"], axis=1)
    for speed in lengths, adata.obs["velocity_speed"], np.linalg.norm(fields.arrows(adata), axis=1):
        assert np.median(speed[resting]) < np.median(speed[~resting]) / 3


def test_cells_outside_the_training_sample_are_served_as_well(monkeypatch):
    monkeypatch.setattr(evidence, "SAMPLE", 600)
    adata = fitted("tree", cells=2000)
    assert cosines(adata, adata.layers["true_velocity"]).mean() > 0.85
    assert adata.obs["confidence"].median() > 0.8


def test_a_seed_gives_the_same_bits_whatever_the_labels_and_seeds_agree(smoothed_tree, fitted_tree):
    adata = smoothed_tree.copy()
    adata.obs["cell_type"] = adata.obs["cell_type"].to_numpy()[::-1]
    adata.obs["cell_type"] = adata.obs["cell_type"].astype("category")
    adata.obsm["X_umap"] = adata.obsm["X_umap"][::-1]
    veloflow.velocity(adata, device="cpu")
    np.testing.assert_array_equal(adata.layers["velocity"], fitted_tree.layers["velocity"])
    veloflow.velocity(adata, seed=1)
    assert 0.97 < cosines(adata, fitted_tree.layers["velocity"]).mean() < 1


@pytest.mark.parametrize("method", ["deepvelo_oriented", "deepvelo"])
def test_rates_of_large_data_come_from_the_saved_model(
    smoothed_tree, tmp_path, monkeypatch, method
):
    stored, large = smoothed_tree.copy(), smoothed_tree.copy()
    veloflow.velocity(stored, method, epochs=5, unspliced=True, device="cpu")
    monkeypatch.setattr(estimation, "STORED_RATES", 0)
    veloflow.velocity(large, method, epochs=5, unspliced=True, device="cpu")
    assert "beta" not in large.layers
    large.write_h5ad(tmp_path / "velocity.h5ad")
    reopened = anndata.read_h5ad(tmp_path / "velocity.h5ad")
    rates = veloflow.rates(reopened, device="cpu")
    for name in "alpha", "beta", "gamma":
        np.testing.assert_array_equal(rates[name], stored.layers[name])
    with pytest.raises(InputError, match="all the genes"):
        veloflow.rates(reopened[:, ::2].copy())
    reopened.uns["veloflow"]["model"]["format_version"] += 1
    with pytest.raises(InputError, match="newer veloflow"):
        veloflow.rates(reopened)


@pytest.mark.parametrize("method", ["scvelo_steady_state", "scvelo_dynamical"])
def test_scvelos_models_replace_an_earlier_fit(method):
    adata = fitted("tree", cells=200, genes=20, depth=20)
    veloflow.velocity(adata, method)
    assert "beta" not in adata.layers
    assert np.isfinite(adata.layers["velocity"]).all()
    assert cosines(adata, adata.layers["true_velocity"]).mean() > 0.1


def test_the_steady_state_fit_equals_scvelos(smoothed_tree):
    adata = smoothed_tree.copy()
    veloflow.velocity(adata, "scvelo_steady_state")
    ratio, r2 = steady_state_fit(adata.layers["Ms"], adata.layers["Mu"])
    np.testing.assert_allclose(r2, adata.var["velocity_r2"], atol=1e-3)
    assert np.median(np.abs(ratio / adata.var["velocity_gamma"] - 1)) < 0.01


def test_scvelo_and_cellrank_accept_the_result(fitted_tree):
    adata = fitted_tree.copy()
    with warnings.catch_warnings(action="ignore"):
        import cellrank
        import scvelo

        scvelo.tl.velocity_graph(adata, show_progress_bar=False)
        scvelo.tl.terminal_states(adata)
        kernel = cellrank.kernels.VelocityKernel(adata)
        kernel.compute_transition_matrix(softmax_scale=4, show_progress_bar=False)
    time = adata.obs["true_time"].to_numpy()
    assert (kernel.transition_matrix @ time > time).mean() > 0.8
    assert np.average(time, weights=adata.obs["end_points"]) > 0.8


def test_a_loss_that_is_not_finite_stops_the_fit(smoothed_tree):
    with pytest.raises(InputError, match=r"loss at epoch \d+ is not finite"):
        veloflow.velocity(smoothed_tree.copy(), "deepvelo", learning_rate=1e20)


def test_mistakes_name_their_cause(smoothed_tree, monkeypatch):
    with pytest.raises(InputError, match="Did you mean 'deepvelo'"):
        veloflow.velocity(smoothed_tree.copy(), "DeepVelo")
    with pytest.raises(InputError, match=r"veloflow\.preprocess"):
        veloflow.velocity(simulate(cells=60, genes=20))
    with pytest.raises(InputError, match="Cells were removed"):
        veloflow.velocity(smoothed_tree[::2].copy())
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match="finds no CUDA device"):
        veloflow.velocity(smoothed_tree.copy(), device="cuda")


@pytest.mark.parametrize("mistake", [{"device": "cuda"}, {"epoch": 3}, {"learning_rate": 1e30}])
def test_a_failed_fit_keeps_the_earlier_one(fitted_tree, monkeypatch, as_saved, mistake):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    adata = fitted_tree.copy()
    with pytest.raises((InputError, TypeError)):
        veloflow.velocity(adata, **mistake)
    assert as_saved(adata) == as_saved(fitted_tree)


def test_a_new_fit_drops_what_rested_on_the_old_one(fitted_tree):
    adata = fitted_tree.copy()
    veloflow.fates(adata)
    veloflow.velocity(adata, epochs=5)
    with pytest.raises(InputError, match=r"veloflow\.fates"):
        veloflow.drivers(adata)
    assert ledger.table(adata).equals(ledger.table(fitted_tree))


def test_the_networks_need_only_torch_numpy_scipy_and_scikit_learn():
    program = (
        "import sys; sys.modules.update(dict.fromkeys(['anndata', 'numba', 'pandas', 'h5py']));"
        f"sys.path[:0] = {sys.path}; import veloflow.kinetics.oriented, veloflow.kinetics.published"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0


@needs_cuda
@pytest.mark.parametrize(("method", "least"), [("deepvelo_oriented", 0.99), ("deepvelo", 0.8)])
def test_cuda_agrees_with_the_cpu(smoothed_tree, method, least):
    on_cpu, on_gpu = smoothed_tree.copy(), smoothed_tree.copy()
    veloflow.velocity(on_cpu, method, device="cpu")
    veloflow.velocity(on_gpu, method, device="cuda")
    assert cosines(on_cpu, on_gpu.layers["velocity"]).mean() > least
