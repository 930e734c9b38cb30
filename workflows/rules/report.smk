# SPDX-License-Identifier: MIT
localrules:
    analyse,
    report_page,
    check,


rule analyse:
    input:
        jobs=graph.all_jobs(),
        plan=graph.stored_plan,
    output:
        SUMMARY,
    log:
        "logs/analyse.log",
    params:
        step=graph.step,
    shell:
        "{params.step} analyse 2> {log:q}"


rule report_page:
    input:
        summary=SUMMARY,
    output:
        REPORT,
    log:
        "logs/report.log",
    params:
        step=graph.step,
    shell:
        "{params.step} report 2> {log:q}"


# Last, so that a run with failed tests still has its report when it exits with 1.
rule check:
    input:
        report=REPORT,
        hosts=graph.all_hosts(),
    output:
        stamps.COMPLETE,
    log:
        "logs/check.log",
    params:
        step=graph.step,
    shell:
        "{params.step} check 2>&1 | tee {log:q}"
