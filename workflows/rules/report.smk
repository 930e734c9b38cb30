# SPDX-License-Identifier: MIT
rule analyse:
    localrule: True
    input:
        plan=rules.plan.output.plan,
        packages=rules.packages.output,
        results=graph.results(),
    output:
        report(path(SUMMARY), category="Results"),
    log:
        path("logs/analyse.log"),
    params:
        step=graph.step,
    shell:
        "{params.step} analyse 2>&1 | tee {log:q}"


rule report_page:
    localrule: True
    input:
        summary=rules.analyse.output,
    output:
        report(path(REPORT), category="Results"),
    log:
        path("logs/report.log"),
    params:
        step=graph.step,
    shell:
        "{params.step} report 2>&1 | tee {log:q}"
