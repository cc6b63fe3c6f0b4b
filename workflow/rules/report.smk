include: "report_inputs.smk"


rule report:
    input:
        velocity=f"results/{{dataset}}/{METHODS[0]}/velocity.h5ad",
        other_methods=expand(
            "results/{{dataset}}/{method}/velocity.h5ad", method=METHODS[1:]
        ),
        expression="results/{dataset}/expression.h5ad",
        verdict="results/{dataset}/verdict.json",
        fates=f"results/{{dataset}}/{METHODS[0]}/fates.json",
        tables=reported_tables,
        read_samples=reported_samples,
    output:
        page=report(
            "results/{dataset}/report.html",
            caption="../report/report.rst",
            category="Reports",
            labels={"data set": "{dataset}"},
        ),
        summary="results/{dataset}/summary.json",
    log:
        "logs/{dataset}/report.log",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1500, per_input_mb=0.2),
        runtime=minutes(base=5, per_input_gb=1),
    params:
        label=dataset("label"),
        genes=lambda wildcards: settings("report")(wildcards)["genes"],
        settings=reported_settings,
        left_out=LEFT_OUT,
        code=code("reporting"),
    script:
        "../scripts/report.py"


rule index:
    input:
        summaries=expand("results/{dataset}/summary.json", dataset=DATASETS),
    output:
        page=report(
            "results/index.html",
            caption="../report/index.rst",
            category="Reports",
            labels={"data set": "all"},
        ),
    log:
        "logs/index.log",
    conda:
        "../../envs/report.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=500),
        runtime=minutes(base=5),
    params:
        code=code("reporting"),
    script:
        "../scripts/index.py"
