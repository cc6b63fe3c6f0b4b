"""Small simulated files with the names, formats and labels of the papers' downloads."""

import tarfile
import threading
import warnings
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import loompy
import numpy as np
import pandas as pd
import yaml

from veloflow.simulation import simulate

CONFIG = Path(__file__).parents[2] / "config" / "paper.yaml"
NAMED = [
    "Tmsb10",
    "Ppp3ca",
    "Tfap2a",
    "Tfap2b",
    "Lhx5",
    "Neurod6",
    "Hes1",
    "Sox9",
    "Pax6",
    "Arx",
    "Neurog3",
]
GENES = [*NAMED, *(f"Gene{number}" for number in range(len(NAMED), 100))]


def population(entry, seed, cells=240):
    """Two lineages, cut by true time into the cell types of the data set's transitions."""
    adata = simulate("tree", cells=cells, genes=len(GENES), depth=8, true_velocity=False, seed=seed)
    names = list(dict.fromkeys(name for pair in entry["transitions"] for name in pair))
    lineage = adata.obs["true_lineage"].astype(str).to_numpy()
    order = np.lexsort((adata.obs["true_time"], lineage, lineage != "trunk"))
    types = np.array(names)[np.argsort(order) * len(names) // cells]
    logged = np.log1p(adata.layers["spliced"].toarray())
    logged -= logged.mean(axis=0)
    basis = entry.get("embedding", "umap")
    adata.obsm[f"X_{basis}"] = logged @ np.linalg.svd(logged, full_matrices=False).Vh[:2].T
    adata.X = adata.layers["spliced"]
    adata.obs = pd.DataFrame({entry["cell_type"]: pd.Categorical(types)}, adata.obs_names)
    adata.var, adata.uns = pd.DataFrame(index=GENES), {}
    return adata


def write_stand_ins(folder):
    """Each file lies at the path that its real address has."""
    config = yaml.safe_load(CONFIG.read_text())
    places = {
        name: folder / urlsplit(url).path.lstrip("/")
        for name, url in config["paper"]["downloads"].items()
    }
    for place in places.values():
        place.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(places["deepvelo_data.tar.gz"], "w:gz") as archive:
        for seed, (name, entry) in enumerate(config["datasets"].items()):
            file = Path(entry["counts"])
            if file.suffix == ".loom":
                _write_loom(population(entry, seed), places[file.name])
            elif file.parent.name == "downloads":
                population(entry, seed).write_h5ad(places[file.name])
            elif file.parent.name == "unpacked":
                member = entry.get("paper", {}).get("archive_member", f"some_{name}.h5ad")
                population(entry, seed).write_h5ad(folder / member)
                archive.add(folder / member, f"deepvelo_data/h5ad_files/{member}")


def _write_loom(adata, path):
    layers = {name: adata.layers[name].T.toarray() for name in ("spliced", "unspliced")}
    x, y = adata.obsm["X_tsne"].T
    cells = {"CellID": adata.obs_names.to_numpy(str), "TSNE1": x, "TSNE2": y}
    cells["ClusterName"] = adata.obs["ClusterName"].to_numpy(str)
    layers |= {"": layers["spliced"], "ambiguous": 0 * layers["spliced"]}
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # loompy's own
        loompy.create(str(path), layers, {"Gene": adata.var_names.to_numpy(str)}, cells)


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *args):
        pass


@contextmanager
def serving(folder):
    """The papers' download addresses, moved to a loopback server for this folder."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        thread = threading.Thread(target=server.serve_forever)
        thread.start()
        try:
            downloads = yaml.safe_load(CONFIG.read_text())["paper"]["downloads"]
            base = f"http://127.0.0.1:{server.server_port}"
            yield {name: base + urlsplit(url).path for name, url in downloads.items()}
        finally:
            server.shutdown()
            thread.join()
