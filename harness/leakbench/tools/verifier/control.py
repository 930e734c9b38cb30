# SPDX-License-Identifier: MIT
"""Telling control stores: return addresses, frame records and the stack canary."""

import re

from leakbench.tools.verifier.binary import Disassembled
from leakbench.tools.verifier.emulation import StoreTally

_CALL = re.compile(r"((addr32|bnd|notrack|data16|rex\.W|cs) )*call ")
# Not x30 paired with another register than x29, because that one may hold a secret.
_SAVES_LINK = re.compile(r"(stu?r|stp x29,) x30,")
_ENDS_PROLOGUE = re.compile(r"%[re]?[sb]p|\b(push|pop|call|ret|leave)|^(notrack |bnd )?j")


def is_control(tally: StoreTally, instruction: Disassembled) -> bool:
    if instruction.text == "push %rbp":
        # Compilers schedule other work between the two.
        next_use = next(filter(_ENDS_PROLOGUE.search, instruction.following), None)
        return next_use == "mov %rsp,%rbp"
    if _SAVES_LINK.match(instruction.text) and tally.linked:
        return True
    return tally.canary or bool(_CALL.match(instruction.text))
