import shutil

from job import job

with job(snakemake):
    shutil.copyfile(snakemake.input.verdict, snakemake.output.verdict)
