use rule trajectories as published_trajectories with:
    output:
        trajectories="results/{dataset}/{method}/published/trajectories.tsv",
        trajectory_summary="results/{dataset}/{method}/published/trajectory_summary.tsv",
        trajectory_steps="results/{dataset}/{method}/published/trajectory_steps.tsv",
    log:
        "logs/{dataset}/{method}/published_trajectories.log",
    params:
        settings=as_published(
            "trajectories",
            method="published",
            count=paper_setting("vetra_trajectories"),
            neighbours=paper_setting("vetra_neighbours"),
        ),
        seed=config["seed"],
        code=code("lineages"),


use rule regulators as published_regulators with:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
        expression="results/{dataset}/expression.h5ad",
        trajectories="results/{dataset}/{method}/published/trajectories.tsv",
        transcription_factors=transcription_factors_input,
    output:
        regulators="results/{dataset}/{method}/published/regulators.tsv",
        network="results/{dataset}/{method}/published/network.tsv",
    log:
        "logs/{dataset}/{method}/published_regulators.log",
    threads: 8
    params:
        settings=as_published("regulators", method="published"),
        code=code("regulation"),


use rule fates as published_fates with:
    output:
        table="results/{dataset}/{method}/published/fates.tsv",
        states="results/{dataset}/{method}/published/terminal_states.tsv",
        summary="results/{dataset}/{method}/published/fates.json",
    log:
        "logs/{dataset}/{method}/published_fates.log",
    params:
        settings=as_published("fates", method="gpcca", terminal_states=[]),
        code=code("fate_mapping"),


rule paper_kinetic_test:
    input:
        preprocessed="results/{dataset}/preprocessed.h5ad",
    output:
        table="results/{dataset}/kinetic_test.tsv",
    log:
        "logs/{dataset}/paper_kinetic_test.log",
    conda:
        "../../envs/preprocess.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=2000, per_input_mb=4),
        runtime=minutes(base=30, per_input_gb=240),
    params:
        genes=paper_setting("kinetic_test_genes"),
        seed=config["seed"],
        code=code("paper.kinetic_test"),
    script:
        "../scripts/paper_kinetic_test.py"


rule paper_rate_map:
    input:
        velocity="results/{dataset}/{method}/velocity.h5ad",
    output:
        table="results/{dataset}/{method}/rate_map.tsv",
    log:
        "logs/{dataset}/{method}/paper_rate_map.log",
    conda:
        "../../envs/velocity.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=2000, per_input_mb=3),
        runtime=minutes(base=10, per_input_gb=10),
    params:
        seed=config["seed"],
        code=code("paper.rate_map"),
    script:
        "../scripts/paper_rate_map.py"


rule paper_sweep:
    input:
        counts=counts_input,
        metadata=dataset("metadata", []),
        checked=CHECKED,
    output:
        table="results/{dataset}/sweeps/{setting}.tsv",
    log:
        "logs/{dataset}/{setting}/paper_sweep.log",
    wildcard_constraints:
        setting="|".join(PAPER["sweeps"]) or "(?!)",
    conda:
        "../../envs/paper_sweep.yaml"
    threads: 4
    resources:
        mem_mb=memory(base=4000, per_input_mb=30),
        runtime=minutes(base=30, per_input_gb=120),
    params:
        steps=lambda wildcards: PAPER["sweeps"][wildcards.setting],
        preprocessing=swept_preprocessing,
        methods=swept_methods,
        transitions=dataset("transitions", []),
        nuclei=lambda w: PROJECT.settings("reads", w.dataset)["nuclei"],
        code=code("paper.sweep", "counts"),
    script:
        "../scripts/paper_sweep.py"
