rule regulators:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
        expression="results/{dataset}/expression.h5ad",
        trajectories="results/{dataset}/{method}/trajectories.tsv",
        transcription_factors=transcription_factors_input,
    output:
        regulators="results/{dataset}/{method}/regulators.tsv",
        network="results/{dataset}/{method}/network.tsv",
    log:
        "logs/{dataset}/{method}/regulators.log",
    conda:
        "../../envs/analysis.yaml"
    threads: lambda w: 8 if settings("regulators")(w)["method"] == "published" else 1
    resources:
        mem_mb=memory(base=2000, per_input_mb=1),
        runtime=minutes(base=30, per_input_gb=5),
    params:
        settings=settings("regulators"),
        code=code("regulation"),
    script:
        "../scripts/regulators.py"
