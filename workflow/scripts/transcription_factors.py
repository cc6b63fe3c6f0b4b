from job import job

with job(snakemake):
    from veloflow.gene_names import write_names
    from veloflow.pathways.gmt import transcription_factors

    write_names(transcription_factors(snakemake.input.gmt), snakemake.output.names)
