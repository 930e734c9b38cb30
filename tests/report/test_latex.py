# SPDX-License-Identifier: MIT
"""The exported tables, through pdflatex."""

import re
import subprocess

import pytest

from leakbench import paths
from leakbench.build import root
from leakbench.report import paper, wording
from leakbench.report.overview import overview
from leakbench.report.tables import tables
from leakbench.results.merge import merge
from leakbench.results.summary import Summary

DOCUMENT = r"""\documentclass[%s]{article}
\usepackage{array,booktabs,graphicx}
\begin{document}
%s
\end{document}
"""


def exported(summary):
    named = wording.with_variants_named(summary)
    return paper.tables(named, overview(named))


@pytest.fixture(params=["reference", "long names"])
def results(request, summary):
    if request.param == "reference":
        folder = paths.shipped() / "results/reference"
        files = (folder / name / "summary.json" for name in ("local", "twin", "rtl"))
        return merge({file: Summary.load(file) for file in files})
    first = summary.leakage[0]
    summary.leakage += [first.model_copy(update={"attack": f"attack_{n}"}) for n in range(40)]
    first.attack, first.defense = "W" * 60, "a&b_[c]%" * 7
    summary.claims[0].statement = r"\input{x} $" + "m" * 200
    return summary


@pytest.mark.toolchain
@pytest.mark.parametrize("layout", ["onecolumn", "twocolumn"])
def test_every_table_fits_the_page(results, layout, tmp_path):
    root.require(["texlive-latex-recommended"])
    made = exported(results)
    assert made.keys() == {"matrix", "leakage", "overhead", "claims"}
    (tmp_path / "paper.tex").write_text(DOCUMENT % (layout, "\n\\clearpage\n".join(made.values())))
    command = ["pdflatex", "-halt-on-error", "paper.tex"]
    line = root.command(command, write={"/run/paper": tmp_path}, cwd="/run/paper")
    done = subprocess.run(line, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:]
    assert re.findall(r"Overfull.*|Float too large.*", done.stdout) == []


def test_no_p_value_is_printed_as_zero(summary):
    assert summary.leakage[0].p_value == 0
    assert r"& \textless{} 1e-\allowbreak{}300 &" in exported(summary)["leakage"]
    head, first, *_ = tables(summary, overview(summary))["leakage"]
    assert first[head.index("p_value")] == 1e-300
