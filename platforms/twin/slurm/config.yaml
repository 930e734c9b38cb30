# Snakemake profile: the twin platform, with its builds and boots as Slurm jobs.
snakefile: workflows/Snakefile
configfile: request.yaml
executor: slurm
jobs: 100
# A kernel build asks for every core, and max-threads says how many it gets.
cores: 800
max-threads: 8
# A job that Slurm ended, for its time or its memory, gets twice as much of both.
retries: 1
latency-wait: 60
slurm-init-seconds-before-status-checks: 10
keep-going: true
scheduler: greedy
# The plan is stored from the process that made it.
force-use-threads: true
# Names hold content hashes, files appear whole or not at all, and our lock ends with a kill.
rerun-triggers: mtime
ignore-incomplete: true
keep-incomplete: true
nolock: true
# While jobs wait, each finished one leaves a timer of this period that wakes the scheduler.
max-jobs-per-timespan: 500/5s
