"""Gene sets in GMT files: a line holds a name, a description and genes, with tabs between."""

import re
from dataclasses import dataclass

from veloflow.errors import InputError
from veloflow.files import PathLike
from veloflow.sheets import read_text

_FACTOR_ACTIVITY = ("GO:0003700", "dna binding transcription factor activity")
_DATABASE_PREFIX = re.compile(r"^(GOBP|GOMF|GOCC|REACTOME|KEGG|HALLMARK|WP)_")
_ACCESSION = re.compile(r"[A-Za-z-]+[:-]?\d+")


@dataclass(frozen=True)
class GeneSet:
    term: str
    name: str
    genes: tuple[str, ...]


def _readable(term: str, description: str) -> str:
    """GO's files describe a set in the second column; MSigDB's put an address there."""
    if " " in description and "://" not in description:
        return description
    if _DATABASE_PREFIX.match(term):
        return _DATABASE_PREFIX.sub("", term).replace("_", " ").lower()
    described = description.lower() not in ("", "na") and "://" not in description
    return description if described and _ACCESSION.fullmatch(term) else term


def read_gmt(path: PathLike) -> list[GeneSet]:
    """The file's sets. Lines without genes, such as titles, are passed over."""
    sets: dict[str, GeneSet] = {}
    for number, line in enumerate(read_text(path).replace('"', "").splitlines(), 1):
        term, *rest = map(str.strip, line.split("\t"))
        genes = tuple(dict.fromkeys(filter(None, rest[1:])))
        if not genes or term.startswith("#"):
            continue
        if term in sets and set(sets[term].genes) != set(genes):
            raise InputError(
                f"{path}, line {number}: {term!r} already names another set. Rename one of them."
            )
        sets[term] = GeneSet(term, _readable(term, rest[0]), genes)
    if not sets:
        raise InputError(
            f"{path} holds no gene set. A GMT file has one set a line: its name, a description "
            "and its genes, with tabs (not commas or spaces) between them."
        )
    return list(sets.values())


def transcription_factors(molecular_function: PathLike) -> list[str]:
    """The genes of GO's set "DNA-binding transcription factor activity"."""
    for gene_set in read_gmt(molecular_function):
        if gene_set.term in _FACTOR_ACTIVITY or gene_set.name in _FACTOR_ACTIVITY:
            return sorted(gene_set.genes)
    raise InputError(
        f"{molecular_function} lacks GO:0003700, from which the transcription factors are taken. "
        "Name a list under `transcription_factors` in the config."
    )
