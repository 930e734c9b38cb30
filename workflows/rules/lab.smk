# SPDX-License-Identifier: MIT
# After a lab host's last job: back to its own kernel, and free for others.
rule hand_back:
    localrule: True
    input:
        packages=rules.packages.output,
        results=results_of_host,
    output:
        path(files.handed_back("{host}")),
    log:
        path("logs/hand-back.{host}.log"),
    threads: 0
    params:
        step=graph.step,
    shell:
        "{params.step} hand_back {wildcards.host:q} 2>&1 | tee {log:q}"
