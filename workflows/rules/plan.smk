# SPDX-License-Identifier: MIT
rule plan:
    localrule: True
    output:
        plan=path(PLAN),
        # The earlier record says which copies of sources to take away.
        sources=update(path(RECORD)),
        edition=path(graph.edition.file),
    log:
        path("logs/plan.log"),
    run:
        graph.store(log[0])


# Installs and fetches all that the builds take from Debian, so that none sees a version change.
rule packages:
    localrule: True
    input:
        rules.plan.output.edition,
    output:
        path(files.PACKAGES),
    log:
        path("logs/packages.log"),
    params:
        step=graph.step,
    shell:
        "{params.step} packages 2>&1 | tee {log:q}"
