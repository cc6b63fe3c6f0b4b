# docs/clusters.md explains this profile. To change it, copy the folder.
executor: slurm
jobs: 100
latency-wait: 60
# Each retry asks for more memory and time.
retries: 2

# default-resources:
#   slurm_account: my_lab
#   slurm_partition: batch

# With `device: cuda` in the config, the rule `train` asks for one GPU. No other rule does.
# set-resources:
#   train:
#     slurm_partition: gpu

# Short jobs of one data set wait in the queue once, together.
groups:
  trajectories: lineages
  regulators: lineages
  fates: fates
  drivers: fates
  enrichment: fates
  cell_cycle: report
  report: report
