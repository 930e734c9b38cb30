format: 1
name: "@NAME@"
summary: Sorts an array inside a marked section.
programs:
  work: {sources: [work.c]}
# The twin is some fifty times slower than hardware, so give it less to do.
sizes:
  measured: {COUNT: 1000000}
  modelled: {COUNT: 20000}
benchmarks:
  sort:
    run: work $COUNT
