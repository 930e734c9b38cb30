/* SPDX-License-Identifier: GPL-2.0-only */
/* FASe's encodings and state, which the comparison with its RTL reads too. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define CSR_SCF 0x8c0
#define SCFLUSH 0x0000000b
#define MODE_SHIFT 20

enum fase_mode {
	FASE_NAIVE,
	FASE_LLSF,
	FASE_CLSF,
};

struct fase {
	uint64_t visit, writeback;
	uint32_t slots;
	bool scf, critical; /* while the first is set, an access raises the second: the CLSF flag */
	bool touched[];	    /* the state bit of each slot of the L1D */
};
