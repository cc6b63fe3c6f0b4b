include: "paper_inputs.smk"


rule paper:
    input:
        expand("results/paper/{figure}.pdf", figure=PAPER_FIGURES),
        "results/paper/published_values.tsv",


rule paper_download:
    output:
        file="resources/paper/downloads/{file}",
    log:
        "logs/paper/{file}/paper_download.log",
    wildcard_constraints:
        file="|".join(map(re.escape, PAPER["downloads"])) or "(?!)",
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=500,
        runtime=240,
    params:
        url=lambda wildcards: PAPER["downloads"][wildcards.file],
    script:
        "../scripts/paper_download.py"


rule paper_unpack:
    input:
        archive="resources/paper/downloads/deepvelo_data.tar.gz",
    output:
        counts="resources/paper/unpacked/{dataset}.h5ad",
    log:
        "logs/{dataset}/paper_unpack.log",
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=500),
        runtime=minutes(base=5, per_input_gb=5),
    params:
        member=paper_setting("archive_member"),
        labels=dataset("cell_type"),
    script:
        "../scripts/paper_unpack.py"


rule paper_simulation:
    output:
        counts="resources/paper/time_dependent.h5ad",
        gene_sets="resources/paper/time_dependent.gmt",
        factors="resources/paper/time_dependent_factors.txt",
    log:
        "logs/paper/paper_simulation.log",
    conda:
        "../../envs/preprocess.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000),
        runtime=minutes(base=5),
    params:
        seed=config["seed"],
        code=code("paper.time_dependent", "simulation.gene_lists"),
    script:
        "../scripts/paper_simulation.py"


include: "paper_analyses.smk"


rule paper_figure:
    input:
        results=figure_inputs,
    output:
        pdf="results/paper/{figure}.pdf",
        png=report(
            "results/paper/{figure}.png",
            caption="../report/paper_figure.rst",
            category="Papers",
            labels={"result": "{figure}"},
        ),
        tables=directory("results/paper/{figure}_tables"),
    log:
        "logs/paper/{figure}/paper_figure.log",
    wildcard_constraints:
        figure="|".join(PAPER_FIGURES) or "(?!)",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=2000, per_input_mb=0.3),
        runtime=minutes(base=10),
    params:
        datasets=lambda w: [paper_dataset(name) for name in PAPER_FIGURES[w.figure]],
        code=code("paper.drawing"),
    script:
        "../scripts/paper_figure.py"


rule paper_values:
    input:
        results=[paper_files(name, PUBLISHED_TABLES[name]) for name in PUBLISHED],
    output:
        table=report(
            "results/paper/published_values.tsv",
            caption="../report/paper_values.rst",
            category="Papers",
            labels={"result": "published values"},
        ),
    log:
        "logs/paper/paper_values.log",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1500),
        runtime=minutes(base=5),
    params:
        datasets={name: paper_dataset(name) for name in PUBLISHED},
        code=code("paper.published"),
    script:
        "../scripts/paper_values.py"
