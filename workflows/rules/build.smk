# SPDX-License-Identifier: MIT
# The build itself stays in the cache, which other runs share. The output names it.
rule build:
    input:
        before_build,
    output:
        path(files.build("{recipe}")),
    log:
        path("logs/build.{recipe}.log"),
    threads: build_threads
    resources:
        runtime=build_runtime,
        mem_mb=build_memory,
    params:
        step=graph.step,
    shell:
        "{params.step} build {wildcards.recipe:q} 2>&1 | tee {log:q}"
