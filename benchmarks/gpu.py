"""Times both networks on each device. Needs only torch, numpy, scipy and scikit-learn.

The cells are smoothed layers on a loop, made directly, so their true velocity is known.
"""

import argparse
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path

import numpy as np
import torch

from measuring import fresh_seed, print_header, print_row, truth_cosine

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "workflow/scripts"))
from veloflow.kinetics import oriented, published
from veloflow.kinetics.network import choose_device
from veloflow.nearest import edge_matrix, nearest_others
from veloflow.orientation import gather_evidence

LAG, NOISE, SCORED = 0.3, 0.1, 5000


class Loop:
    """Each gene is a wave around the loop, and its unspliced counts peak a little earlier."""

    def __init__(self, cells: int, genes: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        phase, peak = (rng.uniform(0, 2 * np.pi, n).astype(np.float32) for n in (cells, genes))
        self.spliced, self.unspliced = np.empty((2, cells, genes), np.float32)
        blocks = np.array_split(np.arange(cells), -(-cells // SCORED))

        def fill(rows: np.ndarray, rng: np.random.Generator) -> None:
            for layer, lag in (self.spliced, 0), (self.unspliced, LAG):
                noise = NOISE * rng.standard_normal((len(rows), genes), np.float32)
                layer[rows] = (1.5 + np.cos(phase[rows, None] + lag - peak) + noise).clip(0)

        with ThreadPoolExecutor() as pool:
            list(pool.map(fill, blocks, rng.spawn(len(blocks))))
        self.truth = -np.sin(phase[:SCORED, None] - peak)
        self.points = self.spliced[:, :30].copy()
        directed = edge_matrix(nearest_others(self.points, 29)[1])
        self.graph = directed + directed.T

    def velocity(self, method: str, device: torch.device) -> np.ndarray:
        layers = self.spliced, self.unspliced
        if method == "deepvelo":
            model = published.fit(*layers, spliced_weight=0.75, device=device)
            return published.predict(model, *layers, ["velocity"], device)["velocity"]
        model = oriented.fit(gather_evidence(*layers, self.points), device=device)
        return oriented.predict(model, *layers, self.graph, ["velocity"], device)["velocity"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, nargs="+", default=[13_501, 1_000_000])
    parser.add_argument("--genes", type=int, default=2000)
    parser.add_argument("--methods", nargs="+", default=["deepvelo_oriented", "deepvelo"])
    parser.add_argument("--devices", nargs="+", default=["cuda", "cpu"])
    parser.add_argument("--gpu-gb", type=float, help="fill all but so much of the GPU's memory")
    parser.add_argument("--seed", type=int, help="fresh if left out")
    options = parser.parse_args()
    devices = [choose_device(name) for name in options.devices]
    seed = fresh_seed(options.seed)
    filled = torch.cuda.mem_get_info()[0] - int(1e9 * options.gpu_gb) if options.gpu_gb else 0
    filler = torch.empty(filled, dtype=torch.uint8, device=devices[0])
    for method, device in product(options.methods, devices):  # Starting is not part of a fit.
        Loop(500, 100, seed).velocity(method, device)
    print_header("Cells", "Method", "Device", "Seconds", "GB on the GPU", "Cosine with the truth")
    for cells in options.cells:
        loop = Loop(cells, options.genes, seed)
        for method, device in product(options.methods, devices):
            if on_gpu := device.type == "cuda":
                torch.cuda.reset_peak_memory_stats()
            started = time.perf_counter()
            found = loop.velocity(method, device)[:SCORED].copy()
            elapsed = time.perf_counter() - started
            gb = (torch.cuda.max_memory_allocated() - len(filler)) / 1e9 if on_gpu else ""
            print_row([f"{cells:,}", method, device, elapsed, gb, truth_cosine(found, loop.truth)])


if __name__ == "__main__":
    main()
