"""The workflow from reads to counts.loom."""

import gzip
import io
import json
import shutil
import subprocess
import sys
import tarfile
import warnings
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from threading import Thread

import pandas as pd
import pytest
from read_cases import assert_close_to

from veloflow.errors import InputError
from veloflow.reads.index import download_index

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"


@pytest.fixture
def mirror(tmp_path_factory, monkeypatch):
    """A folder, and the loopback address that serves it."""
    folder = tmp_path_factory.mktemp("mirror")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def workflow(folder, rows, config, *targets):
    pd.DataFrame(rows).to_csv(folder / "samples.tsv", sep="\t", index=False)
    (folder / "config.json").write_text(json.dumps(config | {"samples": "samples.tsv"}))
    command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", SNAKEFILE, "--cores=2"]
    return subprocess.run(
        [*command, "--configfile=config.json"], cwd=folder, text=True, capture_output=True
    )


def archive(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:xz", preset=0) as tar:
        for file in files:
            tar.add(file, file.name)
    return packed.getvalue()


def test_references_are_downloaded_and_the_loom_opens_as_velocytos(sim, index, mirror, tmp_path):
    served, url = mirror
    (served / "mouse_index_nac.tar.xz").write_bytes(archive(index.iterdir()))
    gtf = served / "release-108/gtf/mus_musculus/Mus_musculus.GRCm39.108.gtf.gz"
    gtf.parent.mkdir(parents=True)
    gtf.write_bytes(gzip.compress(sim.gtf.read_bytes()))
    config = {
        "datasets": {"my cells": {"species": "mouse"}},
        "reference_downloads": dict.fromkeys(["index_url", "ensembl_url"], url),
    }
    rows = [{"dataset": "my cells", "sample": "a", "bam": sim.bam}]
    fetched = "resources/reference/mouse/index/index.idx"
    run = workflow(tmp_path, rows, config, "counts", fetched)
    assert run.returncode == 0, run.stderr
    assert (tmp_path / fetched).read_bytes() == (index / "index.idx").read_bytes()
    assert not list(tmp_path.glob("results/**/scratch"))

    loom = tmp_path / "results/my cells/counts.loom"
    with warnings.catch_warnings(action="ignore"):
        import loompy
        from anndata.io import read_loom

        with loompy.connect(str(loom), "r") as file:
            assert {"spliced", "unspliced", "ambiguous"} <= set(file.layers.keys())
        counts = read_loom(loom, var_names="Accession")
    counts.obs_names = counts.obs_names.str.removeprefix("a:")
    assert_close_to(counts, sim.truth)


def test_real_reads_are_10x_v3_and_give_a_loom(reference_data, tmp_path):
    folder = reference_data / "fastq"
    first, second = sorted(folder.glob("*.fastq.gz"))
    reference = {"fasta": str(folder / "genome.fa.gz"), "gtf": str(folder / "genes.gtf")}
    rows = [{"dataset": "pbmc", "sample": "a", "fastq_1": first, "fastq_2": second}]
    run = workflow(tmp_path, rows, {"datasets": {"pbmc": {"reference": reference}}}, "counts")
    assert run.returncode == 0, run.stderr
    quality = json.loads((tmp_path / "results/pbmc/samples/a/qc.json").read_text())
    assert (quality["chemistry"], quality["reads"]) == ("10xv3", 100_000)
    assert "too few to be sure" in quality["notes"][0]
    assert (tmp_path / "results/pbmc/counts.loom").exists()


def test_truncated_file_leaves_no_counts(sim, tmp_path):
    bam = Path(shutil.copy(sim.bam, tmp_path))
    bam.write_bytes(bam.read_bytes()[:-5000])
    config = {"datasets": {"d": {"reference": {"gtf": str(shutil.copy(sim.gtf, tmp_path))}}}}
    run = workflow(tmp_path, [{"dataset": "d", "sample": "a", "bam": bam}], config, "counts")
    assert run.returncode
    assert "a.bam is truncated" in run.stderr
    assert not list(tmp_path.glob("results/**/counts.*"))


def test_download_that_is_not_a_whole_nac_index(index, mirror, tmp_path):
    served, url = mirror
    replies = {"nac index": archive([index / "t2g.txt"]), "whole": archive(index.iterdir())[:-900]}
    for cause, body in replies.items():
        (served / "a").write_bytes(body)
        with pytest.raises(InputError, match=f"is not a {cause}"):
            download_index(f"{url}/a", tmp_path / "index", scratch=tmp_path)
    assert not any(tmp_path.iterdir())
