from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from veloflow.configuration.paths import folder_name
from veloflow.configuration.project import load_project

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.loom", "b.loom", "a_R1.fq", "a_R2.fq", "b_R1.fq", "b_R2.fq", "c.bam"):
        Path(name).touch()


def load(config, sheet=None, config_files=()):
    given = yaml.safe_load(config) if isinstance(config, str) else config
    if sheet:
        Path("samples.csv").write_text(sheet)
        given["samples"] = "samples.csv"
    return load_project(
        given,
        schemas=ROOT / "workflow/schemas",
        config_files=config_files,
        demo=ROOT / "config/config.yaml",
    )


def test_nothing_of_the_demo_carries_over_to_a_users_config():
    demo, own = load("seed: 3"), load("datasets: {mine: {counts: a.loom}}")
    assert (demo.problems, list(demo.datasets), demo.config["seed"]) == ([], ["demo"], 3)
    assert (own.problems, list(own.datasets), own.config["gene_sets"]) == ([], ["mine"], [])
    assert own.config["methods"] == ["deepvelo_oriented"]
    assert own.samples.empty


def test_a_data_set_overrides_a_section_key_by_key():
    project = load("""
        fates: {method: gpcca, macrostates: 5}
        datasets: {a: {counts: a.loom, fates: {macrostates: 7}}, b: {counts: b.loom}}
    """)
    a, b = project.settings("fates", "a"), project.settings("fates", "b")
    assert (a["method"], a["macrostates"], b["macrostates"]) == ("gpcca", 7, 5)
    assert a["velocity_weight"] == 0.8


def test_all_mistakes_are_listed_together_with_the_nearest_name():
    problems = load("""
        sede: 1
        methods: [deepvelo_orientd]
        fates: {macrostates: many}
        datasets: {a: {counts: a.lom, celltype: x, species: Mouse, transitions: [[A, B, C]]}}
    """).problems
    expected = [
        "sede: unknown setting. Did you mean 'seed'?",
        "Did you mean 'deepvelo_oriented'?",
        "fates.macrostates: 'many' is not of type",
        "datasets.a.celltype: unknown setting. Did you mean 'cell_type'?",
        "Did you mean 'mouse'?",
        "Write each step as `[from, to]`",
        "Did you mean 'a.loom'?",
    ]
    assert len(problems) == len(expected)
    for text in expected:
        assert any(text in problem for problem in problems), text


def test_lanes_and_samples_of_a_sheet():
    sheet = """Run 7;;;;;
        Dataset;Sample;FASTQ_1;FASTQ_2;BAM;Strand;notes
        001;NA;a_R1.fq;a_R2.fq;;Reverse;fresh
        001;NA;b_R1.fq;b_R2.fq
        001;t/1;;;c.bam
    """
    project = load({}, sheet)
    assert project.problems == []
    assert list(project.datasets) == ["001"]
    assert list(project.samples["fastq_1"]) == ["a_R1.fq", "b_R1.fq", ""]
    rows = [(row["sample"], row["label"], row["strand"]) for row in project.samples_of("001")]
    assert rows == [("NA", "NA", "reverse"), ("t_1", "t/1", "")]


@pytest.mark.parametrize(
    ("sheet", "problem"),
    [
        ("dataset,sample,fastq_2\nx,s,a_R2.fq", "line 2: there is a fastq_2 but no fastq_1"),
        ("dataset,sample,bam,counts\nx,s,c.bam,a.loom", "line 2: give either"),
        ("dataset,sample,counts\nx,,a.loom", "line 2: sample is empty"),
        ("dataset,sample,counts\nx,s,a.loom\nx,t,a.loom", "a.loom is named twice"),
        ("dataset,sample,counts\nx,s,a.loom\nx,s,b.loom", "only FASTQ lanes may"),
        ("dataset,sample,counts\nx,s,a.loom\nx,S,b.loom", "too alike"),
        ("dataset,sample,counts\nxx,s,a.loom", "no data set 'xx'. Did you mean 'x'?"),
        ("dataset,sample,bam,barcode\nx,s,c.bam,a.loom", "Did you mean 'barcodes'?"),
        ("dataset,sample,bam,strand\nx,s,c.bam,plus", "strand is 'plus'"),
        ("dataset,sample,counts\nx,s,<b>.loom", "Snakemake reads <b> in a path"),
        ("dataset,sample,counts\nx,s,gone.loom", "gone.loom does not exist"),
    ],
)
def test_mistakes_in_a_sheet(sheet, problem):
    assert problem in "\n".join(load("datasets: {x: }", sheet).problems)


def test_a_fit_per_sample_makes_a_data_set_of_each():
    project = load("datasets: {t: {counts: [a.loom, b.loom], per_sample: true, species: human}}")
    assert {name: entry["species"] for name, entry in project.datasets.items()} == {
        "t_a": "human",
        "t_b": "human",
    }
    assert [row["counts"] for row in project.samples_of("t_b")] == ["b.loom"]


def test_a_path_is_also_found_beside_the_config(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/x.h5ad").touch()
    (tmp_path / "elsewhere/my.yaml").touch()
    project = load("datasets: {x: {counts: x.h5ad}}", config_files=["elsewhere/my.yaml"])
    assert project.datasets["x"]["counts"] == "elsewhere/x.h5ad"


def test_the_template_is_valid():
    Path("my_data.h5ad").touch()
    assert load((ROOT / "config/template/config.yaml").read_text()).problems == []


@given(st.text(min_size=1))
def test_any_name_is_one_visible_folder(name):
    folder = folder_name(name)
    assert Path("results", folder).parts == ("results", folder)
    assert not folder.startswith((".", "-"))
    assert not set(folder) & set("{}$'\"`%=,;\n")


KEY = st.sampled_from(["datasets", "x", "counts", "samples", "methods", "fates", "metadata", 1])
VALUE = st.recursive(
    st.none() | st.booleans() | st.integers() | st.sampled_from(["", "a.loom", "~x", "\0", "."]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEY, inner, max_size=3),
)


@settings(max_examples=100)
@given(st.dictionaries(KEY, VALUE), VALUE)
def test_any_config_gives_data_sets_or_problems(config, entry):
    project = load({"datasets": {"x": entry}} | config)
    assert project.problems or project.datasets


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (b"seed: 1\npreprocess: {genes: 5}\npreprocess: {}", "on line 2 and again on line 3"),
        (b"datasets:\n  a: {counts: a.loom}\n  a: {counts: b.loom}", "`a` stands on line 2"),
        (b"datasets:\n  a:\n    counts: a.loom\n   species: mouse", "config.yaml, line 4: "),
        (b"datasets:\n\ta: {counts: a.loom}", "config.yaml, line 2: "),
        (b"counts a.loom", "holds no settings"),
        (b"# caf\xe9\nseed: 1", "Save it as UTF-8"),
    ],
)
def test_a_slip_in_the_yaml_is_named_with_its_place(text, said):
    Path("config.yaml").write_bytes(text)
    for project in load({}), load("datasets: {a: {counts: a.loom}}", config_files=["config.yaml"]):
        (problem,) = project.problems
        assert said in problem


def test_a_key_may_override_one_that_an_anchor_gives():
    Path("config.yaml").write_text(
        "datasets: {a: &a {counts: a.loom}, b: {<<: *a, counts: b.loom}}"
    )
    assert load({}).datasets["b"]["counts"] == "b.loom"
