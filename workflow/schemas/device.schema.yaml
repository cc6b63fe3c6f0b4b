description: >-
  Where the networks train. `auto` takes a CUDA device if the job has one. `cuda` insists on one,
  and asks a cluster's scheduler for it.
enum: [auto, cpu, cuda]
default: auto
