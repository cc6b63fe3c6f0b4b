# Snakemake reads this by itself, beside any --profile.
# A run that was killed carries on when started again.
rerun-incomplete: true
# A failing data set does not stop the others, and `check` lists the problems of all.
keep-going: true
