from job import job

with job(snakemake):
    from inspect import unwrap

    from veloflow import ledger
    from veloflow.counts import load_dataset
    from veloflow.files import replacing, write_table
    from veloflow.h5ad import add_layer, write_h5ad
    from veloflow.preprocessing import preprocess, smoothed_layers, split_off_expression

    params = snakemake.params
    adata = load_dataset(
        snakemake.input.counts,
        snakemake.input.metadata,
        params.cell_type,
        keep=[params.settings["representation"]],
        nuclei=params.nuclei,
    )
    names = {"cell_type": params.cell_type, "embedding": params.embedding}
    # Unwrapped, it does not hold on to the raw counts in order to undo a failure.
    unwrap(preprocess)(adata, smooth=False, seed=params.seed, **names, **params.settings)
    write_table(ledger.table(adata), snakemake.output.ledger)
    # Each large matrix is written and let go before the next is made.
    write_h5ad(split_off_expression(adata), snakemake.output.expression)
    with replacing(snakemake.output.preprocessed) as partial:
        adata.write_h5ad(partial)
        adata.X = None
        for name, values in smoothed_layers(adata):
            add_layer(partial, name, values)
            del values
