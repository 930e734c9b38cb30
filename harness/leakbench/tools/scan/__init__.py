# SPDX-License-Identifier: MIT
"""Finding cache flush instructions in ELF files, without running them."""
