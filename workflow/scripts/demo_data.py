from job import job

with job(snakemake):
    from pathlib import Path

    from veloflow.simulation import simulate
    from veloflow.simulation.gene_lists import write_gene_lists
    from veloflow.simulation.reads import write_demo_reads

    adata = simulate(topology="tree", cells=900, genes=500, lineages=3, seed=0)
    write_gene_lists(adata.var, snakemake.output.gene_sets, snakemake.output.transcription_factors)
    write_demo_reads(adata, Path(snakemake.output.bam).parent)
