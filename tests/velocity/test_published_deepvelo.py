import copy

import anndata
import numpy as np
import pytest
import torch

from veloflow.edges import unit
from veloflow.kinetics import gradients, published, slabs
from veloflow.kinetics.network import Graph, GraphNetwork, seeded
from veloflow.kinetics.objective import Continuity, Direction
from veloflow.kinetics.optimiser import Adam
from veloflow.nearest import nearest_others

CPU, CUDA = torch.device("cpu"), torch.device("cuda")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.fixture(scope="module")
def package_run(reference_data):
    return anndata.read_h5ad(reference_data / "deepvelo/pancreas_small.h5ad")


def test_losses_equal_the_packages(package_run):
    s, u, v = (
        torch.tensor(package_run.layers[name], dtype=torch.float32)
        for name in ("Ms", "Mu", "velocity_seed123")
    )
    everything, counts, centred = slice(None), torch.stack([u, s], 1), s - s.mean(0)
    continuity = Continuity(torch.tensor(package_run.obsm["candidates"]).long())
    continuity.observe(everything, v, centred)
    continuity.conclude()
    ahead, behind = (
        continuity.steps(everything, centred, continuity.weights(*side, v.dtype))
        for side in ((1, 0), (0, 1))
    )
    misses = ((v - ahead).square().mean() + (v + behind).square().mean()) * v.shape[1] ** 0.5 / 2
    direction = Direction(v.shape[1], package_run.uns["coeff_s"], 18.0, CPU)
    direction.measure(everything, counts)
    direction.observe(everything, counts, v)
    loss, weight = direction.conclude()
    found = [misses, loss, misses + weight * loss]
    expected = [package_run.uns[f"{name}_loss"] for name in ("continuity", "direction", "total")]
    np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize("float32", [False, True])
def test_velocities_agree_with_the_packages(package_run, monkeypatch, float32):
    if float32:
        monkeypatch.setattr(slabs, "working_type", lambda device: torch.float32)
    s, u = package_run.layers["Ms"], package_run.layers["Mu"]
    model = published.fit(s, u, spliced_weight=package_run.uns["coeff_s"], device=CPU)
    genes = package_run.var["velocity_genes"].to_numpy()
    ours = unit(published.predict(model, s, u, ["velocity"], CPU)["velocity"][:, genes])
    theirs = [package_run.layers[f"velocity_seed{seed}"][:, genes] for seed in (0, 1, 123)]
    assert np.mean([(ours * unit(v.astype(np.float32))).sum(1).mean() for v in theirs]) >= 0.5


def plain_loss(outputs, u, s, near, k, directed):
    """The loss as the paper writes it, with its cells x candidates x genes tensor."""
    b, c, *a = outputs.split(s.shape[1], dim=1)
    v = b * u + c * s
    both, states = (torch.cat([v, a[0] - b * u], 1), torch.cat([s, u], 1)) if a else (v, s)
    steps = states[near] - states[:, None]
    along = (steps[:, :, : s.shape[1]] * v.detach()[:, None]).sum(2, keepdim=True)
    ahead, behind = ((steps * m).sum(1) / m.sum(1).clamp(min=1) for m in (along > 0, along < 0))
    root = s.shape[1] ** 0.5
    loss = root * ((both - ahead).square().mean() + (both + behind).square().mean()) / 2

    def corr(x):
        pairs = (torch.stack([v[:, g], x[:, g]])[:, x[:, g] > 0] for g in range(x.shape[1]))
        return torch.stack([torch.corrcoef(pair)[0, 1] for pair in pairs])

    direction = (1 + k - (corr(u) - k * corr(s)).mean()) / (1 + k)
    return loss + directed * direction * 18 * root / (1 - direction.detach()).clamp(0.01, 0.5)


@pytest.mark.parametrize("heads", [2, 3])
@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize(("seed", "resident"), [(0, True), (1, False)])
@pytest.mark.parametrize("device", [CPU, pytest.param(CUDA, marks=needs_cuda)], ids=str)
def test_written_out_gradient_equals_autograds(
    monkeypatch, heads, directed, seed, resident, device
):
    monkeypatch.setattr(slabs, "working_type", lambda device: torch.float32)
    monkeypatch.setattr(slabs, "fits", lambda *_: resident)
    monkeypatch.setattr(slabs, "SLAB_VALUES", 3 * 40)
    monkeypatch.setattr(gradients, "blocks", lambda *_: [slice(0, 25), slice(25, 40)])
    with seeded(seed, CPU):
        counts = (torch.rand(40, 2, 7) * 3 - 0.5).relu()
        network = GraphNetwork([14, 5, 5, heads * 7])
    u, s = counts[:, 0], counts[:, 1]
    near = nearest_others(s.numpy(), 6)[1]
    matrix = published._convolution(near[:, :4])
    parts = slabs.cut_slabs(s.numpy(), u.numpy(), np.arange(40), heads - 1, device)
    assert len(parts) == (1 if resident else 3)
    trained = copy.deepcopy(network).to(device)
    losses = Continuity(torch.tensor(near, device=device)), Direction(7, 0.75, 18, device)
    trainer = gradients.Trainer(trained, Graph(matrix, device), parts, *losses)
    trainer.accumulate_gradients(directed=True)
    trained.zero_grad()
    trainer.accumulate_gradients(directed)

    hidden = counts.flatten(1)
    for layer, (weight, bias) in enumerate(zip(network.weights, network.biases, strict=True)):
        hidden = torch.tensor(matrix.toarray()) @ hidden @ weight + bias
        hidden = hidden.relu() if layer < 2 else hidden
    loss = plain_loss(hidden, u, s, near, 0.75, directed)
    by_autograd = torch.autograd.grad(loss, list(network.parameters()))
    for parameter, expected in zip(trained.parameters(), by_autograd, strict=True):
        torch.testing.assert_close(parameter.grad.cpu(), expected, rtol=1e-3, atol=1e-3)


@pytest.mark.parametrize("amsgrad", [False, True])
def test_the_optimiser_equals_torchs(amsgrad):
    with seeded(0, CPU):
        ours, inputs = torch.nn.Linear(3, 2), torch.randn(5, 3)
    theirs = copy.deepcopy(ours)
    optimiser = Adam(ours, amsgrad=amsgrad)
    reference = torch.optim.Adam(theirs.parameters(), 0.1, amsgrad=amsgrad)
    for _ in range(50):
        reference.zero_grad()
        for network in ours, theirs:
            network(inputs).square().sum().backward()
        optimiser.step(0.1)
        reference.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
