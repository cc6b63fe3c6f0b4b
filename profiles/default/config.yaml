# Snakemake reads this by itself. It makes a run that was killed carry on when started again.
rerun-incomplete: true
