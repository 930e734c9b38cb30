# SPDX-License-Identifier: MIT
# Checks the config, and works out in memory what there is to do.
graph = Graph(config)
path = graph.path


# Snakemake knows what is forced only after it has read this file.
@cache
def order():
    asked = workflow.dag_settings
    forced = [*asked.forcerun, *(asked.targets if asked.forcetargets else [])]
    return Order(graph.work, ["plan"] if asked.forceall else [*map(str, forced)])


def ordered(fresh, earlier):
    return [*map(path, fresh), *(ancient(path(name)) for name in earlier)]


def before_build(wildcards):
    return ordered(*order().before_build(wildcards.recipe))


def build_threads(wildcards):
    return workflow.cores if graph.plan.recipes[wildcards.recipe].parallel else 1


def build_runtime(wildcards, attempt):
    return attempt * allocation.build_minutes(graph.plan.recipes[wildcards.recipe])


def build_memory(wildcards, threads, attempt):
    return attempt * allocation.build_megabytes(threads)


# `end` is what the id of a job's first test adds to the job's own.
def before_job(end=""):
    return lambda wildcards: ordered(*order().before_job(wildcards.job + end))


def tests_of_job(end=""):
    return lambda wildcards: [test.id for test in graph.jobs[wildcards.job + end].tests]


def job_threads(wildcards):
    job = graph.plan.jobs[wildcards.job]
    return 0 if job.target.remote and job.on_target else job.setup.cpus


def job_runtime(wildcards, attempt):
    return attempt * allocation.job_minutes(graph.plan.jobs[wildcards.job])


def job_memory(wildcards, attempt):
    return attempt * allocation.job_megabytes(graph.plan.jobs[wildcards.job])


def results_of_host(wildcards):
    return graph.results(wildcards.host)
