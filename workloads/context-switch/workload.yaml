format: 1
name: context-switch
summary: Two processes yield to each other on one CPU; then one of them does so in a marked section.
programs:
  context-switch: {sources: [context-switch.c]}
sizes:
  measured: {ROUNDS: 100000}
  modelled: {ROUNDS: 5000}
  rtl: {ROUNDS: 100}
benchmarks:
  yield:
    run: context-switch $ROUNDS
    seconds: {measured: 0.6, modelled: 1.5}
