# SPDX-License-Identifier: MIT
rule run_job:
    input:
        before_job(),
    output:
        graph.raw_files("{job}"),
    wildcard_constraints:
        job="[^/@]+",
    log:
        path("logs/{job}.log"),
    threads: job_threads
    resources:
        runtime=job_runtime,
        mem_mb=job_memory,
    # A measurement belongs to this machine, or to a host that this machine reaches.
    localrule: not graph.repeatable
    params:
        step=graph.step,
        tests=tests_of_job(),
    shell:
        "{params.step} run {params.tests:q} 2>&1 | tee {log:q}"


# A rule has a fixed number of outputs, so a workload of several benchmarks gets its own.
for batch, (ends, jobs) in graph.batches().items():

    rule:
        name:
            batch
        input:
            before_job(ends[0]),
        output:
            graph.raw_files(*expand("{{job}}{end}", end=ends)),
        wildcard_constraints:
            job=jobs,
        log:
            path("logs/{job}.log"),
        threads: job_threads
        resources:
            runtime=job_runtime,
            mem_mb=job_memory,
        localrule: not graph.repeatable
        params:
            step=graph.step,
            tests=tests_of_job(ends[0]),
        shell:
            "{params.step} run {params.tests:q} 2>&1 | tee {log:q}"
