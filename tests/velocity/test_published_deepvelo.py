import copy

import anndata
import numpy as np
import pytest
import torch

from veloflow.edges import unit
from veloflow.kinetics import gradients, published
from veloflow.kinetics.network import Graph, GraphNetwork, seeded
from veloflow.kinetics.objective import Continuity, Direction
from veloflow.kinetics.optimiser import Adam
from veloflow.nearest import nearest_others

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def package_run(reference_data):
    return anndata.read_h5ad(reference_data / "deepvelo/pancreas_small.h5ad")


def test_losses_equal_the_packages(package_run):
    s, u, v = (
        torch.tensor(package_run.layers[name], dtype=torch.float32)
        for name in ("Ms", "Mu", "velocity_seed123")
    )
    continuity = Continuity(s - s.mean(0), torch.tensor(package_run.obsm["candidates"]).long())
    direction = Direction(torch.stack([u, s], 1), package_run.uns["coeff_s"], 18.0)
    continuity.find_sides(slice(None), v)
    direction.observe(slice(None), v)
    loss, weight = direction.conclude()
    found = [continuity.value(v), loss, continuity.value(v) + weight * loss]
    expected = [package_run.uns[f"{name}_loss"] for name in ("continuity", "direction", "total")]
    np.testing.assert_allclose(found, expected, rtol=1e-4)


@pytest.mark.parametrize("float32", [False, True])
def test_velocities_agree_with_the_packages(package_run, monkeypatch, float32):
    if float32:
        monkeypatch.setattr(published, "_working_type", lambda device: torch.float32)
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
@pytest.mark.parametrize("seed", range(2))
def test_written_out_gradient_equals_autograds(monkeypatch, heads, directed, seed):
    monkeypatch.setattr(gradients, "blocks", lambda *_: [slice(0, 25), slice(25, 40)])
    with seeded(seed, CPU):
        counts = (torch.rand(40, 2, 7) * 3 - 0.5).relu()
        network = GraphNetwork([14, 5, 5, heads * 7])
    u, s = counts[:, 0], counts[:, 1]
    near = nearest_others(s.numpy(), 6)[1]
    matrix = published._convolution(near[:, :4])
    continuity = Continuity(s - s.mean(0), torch.tensor(near))
    trainer = gradients.Trainer(
        network, Graph(matrix, CPU), continuity, Direction(counts, 0.75, 18)
    )
    trainer.accumulate_gradients(directed=True)
    network.zero_grad()
    trainer.accumulate_gradients(directed)

    hidden = counts.flatten(1)
    for layer, (weight, bias) in enumerate(zip(network.weights, network.biases, strict=True)):
        hidden = torch.tensor(matrix.toarray()) @ hidden @ weight + bias
        hidden = hidden.relu() if layer < 2 else hidden
    loss = plain_loss(hidden, u, s, near, 0.75, directed)
    parameters = list(network.parameters())
    for parameter, expected in zip(parameters, torch.autograd.grad(loss, parameters), strict=True):
        torch.testing.assert_close(parameter.grad, expected, rtol=1e-3, atol=1e-3)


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
