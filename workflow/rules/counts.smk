rule check_input:
    input:
        files=lambda wildcards: files_to_inspect(expected_of(wildcards)),
    output:
        facts="results/{dataset}/check.json",
    log:
        "logs/{dataset}/check_input.log",
    priority: 100
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000, per_input_mb=0.1),
        runtime=minutes(base=5),
    params:
        expected=expected_of,
        label=dataset("label"),
        code=code("inspection"),
    script:
        "../scripts/check_input.py"


rule first_check:
    input:
        facts="results/{dataset}/check.json",
    output:
        marker=touch("results/{dataset}/.checked"),
    wildcard_constraints:
        dataset=never_checked(),
    localrule: True


rule merge_samples:
    input:
        counts=sample_counts,
        barcodes=lambda w: list(sample_barcodes(w).values()),
        checked=CHECKED,
    output:
        counts="results/{dataset}/counts.h5ad",
    log:
        "logs/{dataset}/merge_samples.log",
    conda:
        "../../envs/counts.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=2000, per_input_mb=10),
        runtime=minutes(base=10, per_input_gb=20),
    params:
        samples=lambda w: [row["label"] for row in PROJECT.samples_of(w.dataset)],
        barcodes=sample_barcodes,
        nuclei=lambda w: PROJECT.settings("reads", w.dataset)["nuclei"],
        code=code("counts.merge", "counts.reading"),
    script:
        "../scripts/merge_samples.py"


rule loom:
    input:
        counts="results/{dataset}/counts.h5ad",
    output:
        loom="results/{dataset}/counts.loom",
    log:
        "logs/{dataset}/loom.log",
    conda:
        "../../envs/counts.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=1000, per_input_mb=1.5),
        runtime=minutes(base=10, per_input_gb=30),
    params:
        code=code("counts.loom"),
    script:
        "../scripts/loom.py"
