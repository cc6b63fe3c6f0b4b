# For any scheduler with a submit command. This one is for PBS: copy the folder and edit the
# command. It must print the job's id. {resources.runtime} is in minutes.
executor: cluster-generic
cluster-generic-submit-cmd: >-
  qsub -V -N {name}
  -l select=1:ncpus={threads}:mem={resources.mem_mb}mb:ngpus={resources.gpu}
  -l walltime=$(({resources.runtime} * 60))
cluster-generic-cancel-cmd: qdel
jobs: 100
latency-wait: 60
# Each retry asks for more memory and time.
retries: 2
default-resources:
  gpu: 0
  runtime: 60
