// SPDX-License-Identifier: GPL-2.0-only
#include "arm_decode.h"

#include "../agent/hypercall.h"
#include "../model/sysreg.h"

#define WFE 0xd503205f
#define YIELD 0xd503203f
#define HVC_0 0xd4000002
#define TLBI_CRN 8

static const struct {
	uint16_t number;
	uint8_t read, write;
} system_operations[] = {
	{ MIDR_EL1, ARM_READ_MODEL, ARM_OTHER },
	{ ID_AA64ISAR0_EL1, ARM_READ_MODEL, ARM_OTHER },
	{ CCSIDR_EL1, ARM_READ_MODEL, ARM_OTHER },
	{ CLIDR_EL1, ARM_READ_MODEL, ARM_OTHER },
	{ CTR_EL0, ARM_READ_MODEL, ARM_OTHER },
	{ CNTFRQ_EL0, ARM_READ_MODEL, ARM_OTHER },
	{ CSSELR_EL1, ARM_READ_MODEL, ARM_WRITE_MODEL },
	{ CPUACTLR_EL1, ARM_READ_MODEL, ARM_WRITE_MODEL },
	{ SYSREG(3, 3, 14, 0, 1), ARM_READ_COUNTER, ARM_OTHER },	 /* CNTPCT_EL0 */
	{ SYSREG(3, 3, 14, 0, 2), ARM_READ_COUNTER, ARM_OTHER },	 /* CNTVCT_EL0 */
	{ SYSREG(3, 3, 14, 2, 2), ARM_READ_COMPARE, ARM_WRITE_COMPARE }, /* CNTP_CVAL_EL0 */
	{ SYSREG(3, 3, 14, 3, 2), ARM_READ_COMPARE, ARM_WRITE_COMPARE }, /* CNTV_CVAL_EL0 */
	{ SYSREG(3, 3, 9, 12, 0), ARM_OTHER, ARM_WRITE_PMU_CONTROL },	 /* PMCR_EL0 */
	{ SYSREG(3, 3, 9, 13, 0), ARM_READ_CYCLES, ARM_WRITE_CYCLES },	 /* PMCCNTR_EL0 */
	{ SYSREG(3, 0, 1, 0, 0), ARM_OTHER, ARM_REMAP },		 /* SCTLR_EL1 */
	{ SYSREG(3, 0, 2, 0, 0), ARM_OTHER, ARM_REMAP },		 /* TTBR0_EL1 */
	{ SYSREG(3, 0, 2, 0, 1), ARM_OTHER, ARM_REMAP },		 /* TTBR1_EL1 */
	{ SYSREG(1, 0, 7, 6, 1), ARM_OTHER, ARM_FLUSH },		 /* DC IVAC */
	{ SYSREG(1, 3, 7, 14, 1), ARM_OTHER, ARM_FLUSH },		 /* DC CIVAC */
	{ SYSREG(1, 3, 7, 10, 1), ARM_OTHER, ARM_CLEAN },		 /* DC CVAC */
	{ SYSREG(1, 3, 7, 11, 1), ARM_OTHER, ARM_CLEAN_TO_LLC },	 /* DC CVAU */
	{ SYSREG(1, 0, 7, 6, 2), ARM_OTHER, ARM_FLUSH_WAY },		 /* DC ISW */
	{ SYSREG(1, 0, 7, 14, 2), ARM_OTHER, ARM_FLUSH_WAY },		 /* DC CISW */
	{ SYSREG(1, 0, 7, 10, 2), ARM_OTHER, ARM_CLEAN_WAY },		 /* DC CSW */
	{ SYSREG(1, 3, 7, 4, 1), ARM_OTHER, ARM_ZERO },			 /* DC ZVA */
};

static uint32_t field(uint32_t word, unsigned low, unsigned width)
{
	return word >> low & ((1u << width) - 1);
}

static int32_t signed_field(uint32_t word, unsigned low, unsigned width)
{
	return (int32_t)(word << (32 - low - width)) >> (32 - width);
}

/* Number 31 is the stack pointer as a base, and zero anywhere else. */
static uint8_t data_register(uint32_t word, unsigned low)
{
	return field(word, low, 5) == ARM_SP ? ARM_ZERO_REGISTER : field(word, low, 5);
}

static struct arm_instruction decode_system(uint32_t word)
{
	struct arm_instruction found = { .system_register = field(word, 5, 16),
					 .operand = data_register(word, 0) };
	bool reads = field(word, 21, 1);

	if (!reads && field(word, 19, 2) == 1 && field(word, 12, 4) == TLBI_CRN)
		found.operation = ARM_INVALIDATE_TLB;
	if (found.system_register >> 7 == SYSREG(3, 0, 15, 0, 0) >> 7)
		found.operation = reads ? ARM_READ_PART : ARM_WRITE_PART;
	for (size_t i = 0; i < sizeof(system_operations) / sizeof(*system_operations); i++)
		if (system_operations[i].number == found.system_register)
			found.operation =
				reads ? system_operations[i].read : system_operations[i].write;
	return found;
}

static struct arm_instruction decode_prefetch(uint32_t word)
{
	unsigned type = field(word, 3, 2), target = field(word, 1, 2);
	struct arm_instruction found = {
		.operation = ARM_PREFETCH,
		.operand = field(word, 5, 5),
		.index = ARM_ZERO_REGISTER,
		.into_l1 = target == 0,
		.for_store = type == 2,
	};

	/* Type 1 is for instructions, and 3 is unallocated. */
	if (type % 2 || target == 3)
		return (struct arm_instruction){};
	if ((word & 0xffc00000) == 0xf9800000) {
		found.displacement = (int32_t)field(word, 10, 12) * 8;
	} else if ((word & 0xffe00c00) == 0xf8800000) {
		found.displacement = signed_field(word, 12, 9);
	} else if ((word & 0xff000000) == 0xd8000000) {
		found.operand = ARM_PC;
		found.displacement = signed_field(word, 5, 19) * 4;
	} else if ((word & 0xffe04c00) == 0xf8a04800) {
		found.index = data_register(word, 16);
		found.shift = field(word, 12, 1) * 3;
		if (!field(word, 13, 1))
			found.extension = field(word, 15, 1) ? ARM_SIGNED_WORD : ARM_UNSIGNED_WORD;
	} else {
		return (struct arm_instruction){};
	}
	return found;
}

struct arm_instruction arm_decode(uint32_t word)
{
	if (word == HYPERCALL_ARM_WORD)
		return (struct arm_instruction){ .operation = ARM_HYPERCALL };
	if (word == WFE || word == YIELD)
		return (struct arm_instruction){ .operation = ARM_SPIN };
	if (word == HVC_0)
		return (struct arm_instruction){ .operation = ARM_FIRMWARE_CALL };
	return (word & 0xffc00000) == 0xd5000000 ? decode_system(word) : decode_prefetch(word);
}
