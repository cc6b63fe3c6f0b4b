rule check_reads:
    input:
        files=read_files,
        checked=CHECKED,
    output:
        facts="results/{dataset}/samples/{sample}/check.json",
    log:
        "logs/{dataset}/samples/{sample}/check_reads.log",
    priority: 90
    conda:
        "../../envs/reads.yaml"
    threads: 1
    resources:
        mem_mb=memory(base=2000),
        runtime=minutes(base=10),
    params:
        route=route_of,
        index_is_prebuilt=has_prebuilt_index,
        code=code("reads.routes"),
    script:
        "../scripts/check_reads.py"


rule count_reads:
    input:
        files=read_files,
        kb_index=index_input,
        checked="results/{dataset}/samples/{sample}/check.json",
    output:
        counts="results/{dataset}/samples/{sample}/counts.h5ad",
        quality="results/{dataset}/samples/{sample}/qc.json",
        scratch=temp(directory("results/{dataset}/samples/{sample}/scratch")),
    log:
        "logs/{dataset}/samples/{sample}/count_reads.log",
    conda:
        "../../envs/reads.yaml"
    threads: 8
    resources:
        mem_mb=counting_memory,
        runtime=minutes(base=15, per_input_gb=4),
    params:
        route=route_of,
        code=code("reads.routes"),
    script:
        "../scripts/count_reads.py"
