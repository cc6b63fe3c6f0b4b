from job import job

with job(snakemake, record=False):
    import logging

    from veloflow.errors import InputError
    from veloflow.files import write_json
    from veloflow.inspection import inspect_dataset
    from veloflow.messages import listing

    facts, problems = inspect_dataset(**snakemake.params.expected)
    if problems:
        raise InputError(listing(problems, f"the data set {snakemake.params.label!r}"))
    logging.getLogger("veloflow").info("No problems found in the settings, counts and tables")
    write_json(facts, snakemake.output.facts)
