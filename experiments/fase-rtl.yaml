format: 1
name: fase-rtl
summary: The FASe paper's experiments on Rocket's own RTL, under a supervisor like its proxy kernel.

overhead:
  - workloads: [embedded]
    defenses: ["flush-naive:entry", "fase-llsf:entry"]
    machines: [rtl]
  - workloads: [aes-stream]
    defenses: ["flush-naive:entry", "fase-llsf:entry", "fase-clsf:entry"]
    machines: [rtl]
