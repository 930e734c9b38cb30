# Snakemake profile. Options go after --config, as in: --config tier=full seed=2
snakefile: workflows/Snakefile
configfile: request.yaml
cores: all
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
