// SPDX-License-Identifier: GPL-2.0-only
#include "x86_decode.h"

#include <Zydis/Zydis.h>

#include "../agent/hypercall.h"

#define OPCODE_LONG_NOP 0x1f
#define OPCODE_MOV_TO_CR 0x22

/* nopl MARK(%rax) */
static bool is_hypercall(const ZydisDecodedInstruction *decoded)
{
	return decoded->opcode == OPCODE_LONG_NOP && decoded->raw.modrm.mod == 2 &&
	       decoded->raw.modrm.reg == 0 && decoded->raw.modrm.rm == X86_RAX &&
	       decoded->raw.disp.value == HYPERCALL_X86_MARK;
}

static enum x86_operation operation_of(const ZydisDecodedInstruction *decoded)
{
	/* QEMU has no AVX-512, so these fault. */
	if (decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX ||
	    decoded->encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX)
		return X86_OTHER;
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_CLFLUSH:
	case ZYDIS_MNEMONIC_CLFLUSHOPT:
		return X86_CLFLUSH;
	case ZYDIS_MNEMONIC_CLWB:
		return X86_CLWB;
	/* Zydis gives these two names to the reserved hints of their opcode as well. */
	case ZYDIS_MNEMONIC_PREFETCH:
		return decoded->raw.modrm.reg == 0 ? X86_PREFETCH_L1 : X86_OTHER;
	case ZYDIS_MNEMONIC_PREFETCHW:
		return decoded->raw.modrm.reg == 1 ? X86_PREFETCH_WRITE : X86_OTHER;
	case ZYDIS_MNEMONIC_PREFETCHNTA:
	case ZYDIS_MNEMONIC_PREFETCHT0:
		return X86_PREFETCH_L1;
	case ZYDIS_MNEMONIC_PREFETCHT1:
	case ZYDIS_MNEMONIC_PREFETCHT2:
		return X86_PREFETCH_L2;
	case ZYDIS_MNEMONIC_INVD: /* the model holds no data to lose */
	case ZYDIS_MNEMONIC_WBINVD:
		return X86_WBINVD;
	case ZYDIS_MNEMONIC_MASKMOVDQU:
	case ZYDIS_MNEMONIC_MASKMOVQ:
	case ZYDIS_MNEMONIC_MOVNTDQ:
	case ZYDIS_MNEMONIC_MOVNTI:
	case ZYDIS_MNEMONIC_MOVNTPD:
	case ZYDIS_MNEMONIC_MOVNTPS:
	case ZYDIS_MNEMONIC_MOVNTQ:
	case ZYDIS_MNEMONIC_MOVNTSD:
	case ZYDIS_MNEMONIC_MOVNTSS:
	case ZYDIS_MNEMONIC_VMASKMOVDQU:
	case ZYDIS_MNEMONIC_VMOVNTDQ:
	case ZYDIS_MNEMONIC_VMOVNTPD:
	case ZYDIS_MNEMONIC_VMOVNTPS:
		return X86_UNCACHED_STORE;
	case ZYDIS_MNEMONIC_RDTSC:
	case ZYDIS_MNEMONIC_RDTSCP:
		return X86_RDTSC;
	case ZYDIS_MNEMONIC_CPUID:
		return X86_CPUID;
	case ZYDIS_MNEMONIC_RDMSR:
		return X86_RDMSR;
	case ZYDIS_MNEMONIC_WRMSR:
		return X86_WRMSR;
	case ZYDIS_MNEMONIC_INVLPG:
		return X86_INVLPG;
	case ZYDIS_MNEMONIC_INVPCID:
		return X86_REMAP;
	case ZYDIS_MNEMONIC_MOV:
		if (decoded->opcode != OPCODE_MOV_TO_CR)
			return X86_OTHER;
		return decoded->raw.modrm.reg == 3 ? X86_WRITE_CR3 : X86_REMAP;
	case ZYDIS_MNEMONIC_VMRUN:
		return X86_VMRUN;
	case ZYDIS_MNEMONIC_PAUSE:
		return X86_PAUSE;
	case ZYDIS_MNEMONIC_NOP:
		return is_hypercall(decoded) ? X86_HYPERCALL : X86_OTHER;
	default:
		return X86_OTHER;
	}
}

static enum x86_register register_of(ZydisRegister name)
{
	switch (name) {
	case ZYDIS_REGISTER_EIP:
	case ZYDIS_REGISTER_RIP:
		return X86_RIP;
	case ZYDIS_REGISTER_FS:
		return X86_FS_BASE;
	case ZYDIS_REGISTER_GS:
		return X86_GS_BASE;
	default:
		/* The other segments start at 0. */
		if (name == ZYDIS_REGISTER_NONE ||
		    ZydisRegisterGetClass(name) == ZYDIS_REGCLASS_SEGMENT)
			return X86_NO_REGISTER;
		return (enum x86_register)ZydisRegisterGetId(name);
	}
}

/* Zydis 4.1 takes r13d for the base if such an address has 32 bits and REX.B is set. */
static bool lacks_base(const ZydisDecodedInstruction *decoded)
{
	return decoded->raw.modrm.mod == 0 && decoded->raw.modrm.rm == X86_RSP &&
	       decoded->raw.sib.base == X86_RBP;
}

static bool read_operand(const uint8_t *bytes, size_t length, struct x86_operand *operand)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	const ZydisDecodedOperandMem *memory = &operands[0].mem;
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, length, &decoded, operands)))
		return false;
	*operand = (struct x86_operand){
		.displacement = (int32_t)decoded.raw.disp.value,
		.base = lacks_base(&decoded) ? X86_NO_REGISTER : register_of(memory->base),
		.index = register_of(memory->index),
		.segment = register_of(memory->segment),
		.scale = decoded.raw.sib.scale,
		.narrow = decoded.address_width == 32,
	};
	return true;
}

enum x86_operation x86_decode(const uint8_t *bytes, size_t length, struct x86_operand *operand)
{
	ZydisDecodedInstruction decoded;
	ZydisDecoder decoder;

	/* This runs for all that QEMU translates, and few instructions need their operands. */
	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, length, &decoded)))
		return X86_OTHER;

	enum x86_operation operation = operation_of(&decoded);

	switch (operation) {
	case X86_CLFLUSH:
	case X86_CLWB:
	case X86_INVLPG:
	case X86_PREFETCH_L1:
	case X86_PREFETCH_L2:
	case X86_PREFETCH_WRITE:
		return read_operand(bytes, length, operand) ? operation : X86_OTHER;
	default:
		return operation;
	}
}
