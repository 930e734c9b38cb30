# SPDX-License-Identifier: MIT
def forced(asked):
    names = [*asked.forcerun, *(asked.targets if asked.forcetargets else [])]
    return [EVERYTHING] if asked.forceall else [*map(str, names)]


# Checks the config, and works out in memory what there is to do.
graph = Graph(config, forced(workflow.dag_settings) if workflow.dag_settings else [])
path = graph.path


def ordered(fresh, earlier):
    return [*fresh, *ancient(earlier)]


def before_build(wildcards):
    return ordered(*graph.before_build(wildcards.recipe))


def build_threads(wildcards):
    return workflow.cores if graph.plan.recipes[wildcards.recipe].parallel else 1


def build_runtime(wildcards, attempt):
    return attempt * allocation.build_minutes(graph.plan.recipes[wildcards.recipe])


def build_memory(wildcards, threads, attempt):
    return attempt * allocation.build_megabytes(threads)


# `end` is what the id of a job's first test adds to the job's own.
def before_job(end=""):
    return lambda wildcards: ordered(*graph.before_job(wildcards.job + end))


def tests_of_job(end=""):
    return lambda wildcards: [test.id for test in graph.jobs[wildcards.job + end].tests]


def job_threads(wildcards):
    job = graph.plan.jobs[wildcards.job]
    return 0 if job.target.remote else job.setup.cpus


def job_runtime(wildcards, attempt):
    return attempt * allocation.job_minutes(graph.plan.jobs[wildcards.job])


def job_memory(wildcards, attempt):
    return attempt * allocation.job_megabytes(graph.plan.jobs[wildcards.job])


def results_of_host(wildcards):
    return graph.results(wildcards.host)
