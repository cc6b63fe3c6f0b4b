import json
import subprocess
import sys
from pathlib import Path

SNAKEFILE = Path(__file__).parents[2] / "Snakefile"
FUNCTIONS = b"GOMF_DNA_BINDING_TRANSCRIPTION_FACTOR_ACTIVITY\thttps://example.org\tPax6\tArx\n"
PATHWAYS = b"REACTOME_CELL_CYCLE\thttps://example.org\tCdk1\n"


def test_the_rules_fetch_each_list_once(scripted_server, tmp_path):
    scripted_server.replies = {
        "/2023.2.Mm/m5.go.mf.v2023.2.Mm.symbols.gmt": [(200, {}, FUNCTIONS)],
        "/2023.2.Hs/c2.cp.reactome.v2023.2.Hs.symbols.gmt": [(200, {}, PATHWAYS)],
    }
    (tmp_path / "counts.h5ad").touch()
    config = {
        "datasets": {"cells": {"counts": "counts.h5ad", "species": "mouse"}},
        "gene_lists": {"url": scripted_server.url},
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    targets = [
        f"resources/msigdb_2023.2/{name}" for name in ("mouse_tfs.txt", "human_reactome.gmt")
    ]
    command = [sys.executable, "-m", "snakemake", *targets, "--snakefile", SNAKEFILE, "--cores=1"]
    for _ in range(2):
        subprocess.run([*command, "--configfile=config.json"], cwd=tmp_path, check=True)
    assert [(tmp_path / target).read_bytes() for target in targets] == [b"Arx\nPax6\n", PATHWAYS]
    assert sorted(scripted_server.requested) == sorted(scripted_server.replies)
