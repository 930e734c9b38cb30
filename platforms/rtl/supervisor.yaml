# SPDX-License-Identifier: MIT
# The boot parameters of Linux's series that the supervisor takes. `flush` is scflush's mode, and
# `status` the text that Linux would show in /sys/kernel, under the parameter's name.
flush_naive=switch: {flush: 0, at_entry: 0, status: switch scflush}
flush_naive=entry: {flush: 0, at_entry: 1, status: entry scflush}
fase=llsf: {flush: 1, at_entry: 0, status: llsf}
fase=llsf,entry: {flush: 1, at_entry: 1, status: "llsf,entry"}
fase=clsf: {flush: 2, at_entry: 0, status: clsf}
fase=clsf,entry: {flush: 2, at_entry: 1, status: "clsf,entry"}
