from job import job

with job(snakemake):
    from veloflow import fields
    from veloflow.fate_mapping import fates
    from veloflow.files import write_json, write_table
    from veloflow.h5ad import read_h5ad

    adata = read_h5ad(snakemake.input.velocity)
    table = fates(adata, seed=snakemake.params.seed, **snakemake.params.settings)
    write_table(table, snakemake.output.table)
    record = fields.record(adata)
    states = adata.obs["terminal_state"].dropna().rename_axis("cell").reset_index(name="lineage")
    write_table(states.assign(trust=record["verdict"]["trust"]), snakemake.output.states)
    write_json(record["fates"], snakemake.output.summary)
