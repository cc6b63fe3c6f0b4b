import pytest
from count_files import barcodes, frame, make_counts, save_h5ad, save_loom

from veloflow.counts import merge_samples, read_counts
from veloflow.errors import InputError


def merged(tmp_path, save=save_h5ad, **samples):
    return merge_samples({k: read_counts(save(v, tmp_path / k)) for k, v in samples.items()})


@pytest.mark.parametrize(
    ("one", "two", "merged_one", "merged_two"),
    [
        ("{}-1", "{}-1", "a:{}-1", "b:{}-1"),
        ("day1:{}x", "day2:{}x", "day1:{}x", "day2:{}x"),
        ("possorted:{}x", "possorted:{}x", "a:{}x", "b:{}x"),
    ],
)
def test_a_barcode_in_two_samples_gives_two_cells(tmp_path, one, two, merged_one, merged_two):
    shared = barcodes(40)
    a = make_counts(seed=1, ids=[one.format(barcode) for barcode in shared])
    b = make_counts(seed=2, ids=[two.format(barcode) for barcode in shared])
    both = merged(tmp_path, save_loom, a=a, b=b)
    for name, part, pattern in (("a", a, merged_one), ("b", b, merged_two)):
        ids = [pattern.format(barcode) for barcode in shared]
        assert (frame(both).loc[ids].to_numpy() == frame(part).to_numpy()).all()
        assert set(both.obs["sample"][ids]) == {name}


def test_different_gene_lists_lose_nothing_and_are_matched_by_id(tmp_path, caplog):
    a, b = make_counts(seed=1)[:, :25].copy(), make_counts(seed=2)[:, :2:-1].copy()
    truth = frame(b)
    b.var["gene_id"] += ".4"
    b.var_names = [name.replace("Gene7", "Renamed") for name in b.var_names]
    both = frame(merged(tmp_path, a=a, b=b))
    assert both.shape == (80, 30)
    assert (both[:40][a.var_names].to_numpy() == frame(a).to_numpy()).all()
    assert (both[40:][truth.columns].to_numpy() == truth.to_numpy()).all()
    assert both.to_numpy().sum() == frame(a).to_numpy().sum() + truth.to_numpy().sum()
    assert "a does not list 5 genes" in caplog.text


def test_repeats_numbered_by_r_and_by_python_are_one_gene(tmp_path):
    a, b = make_counts(genes=4, seed=1), make_counts(genes=4, seed=2)
    a.var = a.var[[]].set_axis(["Aldoa", "Aldoa-1", "Ighd1-1", "AC004556.1"])
    b.var = b.var[[]].set_axis(["Aldoa", "Aldoa.1", "Ighd1-1", "AC004556.1"])
    both = merged(tmp_path, a=a, b=b)
    assert list(both.var_names) == list(a.var_names)
    assert (frame(both)[40:].to_numpy() == frame(b).to_numpy()).all()


def test_samples_of_two_species_are_refused(tmp_path):
    human = make_counts()
    human.var["gene_id"] = human.var["gene_id"].str.replace("ENSMUSG", "ENSG")
    with pytest.raises(InputError, match=r"'mouse'.*'human'.*share only 0 genes"):
        merged(tmp_path, mouse=make_counts(), human=human)
