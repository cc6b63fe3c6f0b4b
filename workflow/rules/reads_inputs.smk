# The files and settings of a sample that starts from reads.

import hashlib
from contextlib import suppress

from veloflow.errors import InputError
from veloflow.reads.cellranger import locate
from veloflow.reads.kb import INDEX_FILES

# The release that kb's prebuilt indexes were made from.
ENSEMBL_GTFS = {
    "human": "release-108/gtf/homo_sapiens/Homo_sapiens.GRCh38.108.gtf.gz",
    "mouse": "release-108/gtf/mus_musculus/Mus_musculus.GRCm39.108.gtf.gz",
}


def read_samples(name):
    return [row["sample"] for row in PROJECT.samples_of(name) if not row["counts"]]


def reference_of(name):
    """The data set's gtf, index and so on, with the paths of those that rules make."""
    own = dict(PROJECT.settings("reference", name))
    species = DATASETS[name].get("species")
    if own.get("fasta") and own.get("gtf"):
        digest = hashlib.sha256(repr([own["fasta"], own["gtf"]]).encode()).hexdigest()
        return {"index": f"resources/index/{digest[:12]}"} | own
    if species in ENSEMBL_GTFS and not own.keys() & {"fasta", "gtf", "index"}:
        folder = f"resources/reference/{species}"
        return own | {"gtf": f"{folder}/genes.gtf.gz", "index": f"{folder}/index"}
    return own


def genome_files(wildcards):
    """Data sets that name the same FASTA and GTF share an index."""
    wanted = f"resources/index/{wildcards.genome}"
    found = next(r for r in map(reference_of, DATASETS) if r.get("index") == wanted)
    return {"fasta": found["fasta"], "gtf": found["gtf"]}


def index_files(folder):
    return [f"{folder}/{name}" for name in INDEX_FILES.values()]


def index_url(wildcards):
    folder = PROJECT.settings("reference_downloads", None)["index_url"]
    return f"{folder.rstrip('/')}/{wildcards.species}_index_nac.tar.xz"


def gtf_url(wildcards):
    site = PROJECT.settings("reference_downloads", None)["ensembl_url"]
    return f"{site.rstrip('/')}/{ENSEMBL_GTFS[wildcards.species]}"


def route_of(wildcards):
    """The arguments of veloflow.reads.routes.Route that apply to the job's sample."""
    rows = SAMPLES[
        (SAMPLES["dataset"] == wildcards.dataset)
        & (SAMPLES["sample"] == wildcards.sample)
    ]
    route = {key: max(rows[key]) for key in ("bam", "barcodes", "chemistry", "strand")}
    route |= PROJECT.settings("reads", wildcards.dataset)
    route["name"] = rows["label"].iloc[0]
    if not route["bam"]:
        lanes = rows[["fastq_1", "fastq_2", "fastq_3"]].to_numpy()
        route["lanes"] = [list(filter(None, lane)) for lane in lanes]
    by_kb = not route["bam"] or route["bam_counter"] == "kb"
    reference = reference_of(wildcards.dataset)
    for key in ["index"] if by_kb else ["gtf", "repeat_mask"]:
        route[key] = reference.get(key)
    return {key: value for key, value in route.items() if value not in ("", None)}


def has_prebuilt_index(wildcards):
    return "index" in PROJECT.settings("reference", wildcards.dataset)


def read_files(wildcards):
    route = route_of(wildcards)
    if "bam" in route:
        # A folder without a BAM file is left for the job to explain.
        with suppress(InputError):
            route["bam"], cells = locate(route["bam"])
            route.setdefault("barcodes", cells)
    keys = ("bam", "barcodes", "on_list", "gtf", "repeat_mask")
    files = [str(route[key]) for key in keys if route.get(key)]
    return files + [path for lane in route.get("lanes", []) for path in lane]


def index_input(wildcards):
    """A file that a prebuilt index lacks is left for check_reads to explain."""
    folder = route_of(wildcards).get("index")
    files = index_files(folder) if folder else []
    prebuilt = has_prebuilt_index(wildcards)
    return [file for file in files if not prebuilt or Path(file).exists()]


def counting_memory(wildcards, input, attempt):
    """kb's follows its index, and the BAM counter's the number of reads."""
    if not input.kb_index:
        return memory(base=2000, per_input_mb=0.25)(wildcards, input, attempt)
    return attempt * (4000 + 5 * Path(input.kb_index[0]).stat().st_size // 10**6)
