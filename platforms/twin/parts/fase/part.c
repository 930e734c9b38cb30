// SPDX-License-Identifier: GPL-2.0-only
#include "part.h"

#define CSR_SCF 0x8c0
#define SCFLUSH 0x0000000b
#define MODE_SHIFT 20

enum mode {
	NAIVE,
	LLSF,
	CLSF,
};

struct fase {
	uint64_t visit, writeback;
	uint32_t slots;
	bool scf, critical; /* while the first is set, an access raises the second: the CLSF flag */
	bool touched[];	    /* the state bit of each slot of the L1D */
};

void *part_start(const struct place *place)
{
	struct fase *fase = twin_memory(place, sizeof(*fase) + (size_t)place->sets * place->ways);

	fase->visit = twin_number(place, "visit");
	fase->writeback = twin_number(place, "writeback");
	fase->slots = place->sets * place->ways;
	return fase;
}

void part_touch(void *self, const struct requester *by, uint32_t slot)
{
	struct fase *fase = self;

	fase->touched[slot] = true;
	fase->critical |= fase->scf;
}

bool part_read(void *self, const struct requester *by, uint32_t number, uint64_t *value)
{
	if (number == CSR_SCF)
		*value = ((struct fase *)self)->scf;
	return number == CSR_SCF;
}

bool part_write(void *self, const struct requester *by, uint32_t number, uint64_t value)
{
	if (number == CSR_SCF)
		((struct fase *)self)->scf = value & 1;
	return number == CSR_SCF;
}

bool part_instruction(void *self, const struct requester *by, uint32_t word, bool privileged)
{
	struct fase *fase = self;
	enum mode mode = word >> MODE_SHIFT;
	bool dropped = mode == CLSF && !fase->critical;

	if (word % (1 << MODE_SHIFT) != SCFLUSH || mode > CLSF || !privileged)
		return false;
	for (uint32_t slot = 0; slot < fase->slots; slot++) {
		bool kept = mode != NAIVE && fase->touched[slot];

		fase->touched[slot] = false;
		if (!dropped)
			twin_stall(by, fase->visit + (!kept && twin_flush_slot(by, slot)) *
							     fase->writeback);
	}
	fase->critical = false;
	return true;
}
