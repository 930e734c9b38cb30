format: 1
name: "@NAME@"
summary: Sorts an array inside a marked section.
programs:
  work: {sources: [work.c]}
benchmarks:
  sort:
    run: work
