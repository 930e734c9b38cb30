// SPDX-License-Identifier: GPL-2.0-only
#include "part.h"
#include "fase.h"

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
	enum fase_mode mode = word >> MODE_SHIFT;
	bool dropped = mode == FASE_CLSF && !fase->critical;

	if (word % (1 << MODE_SHIFT) != SCFLUSH || mode > FASE_CLSF || !privileged)
		return false;
	for (uint32_t slot = 0; slot < fase->slots; slot++) {
		bool kept = mode != FASE_NAIVE && fase->touched[slot];

		fase->touched[slot] = false;
		if (!dropped)
			twin_stall(by, fase->visit + (!kept && twin_flush_slot(by, slot)) *
							     fase->writeback);
	}
	fase->critical = false;
	return true;
}
