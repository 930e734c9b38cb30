// SPDX-License-Identifier: MIT
// clang-format off
/*
 * A Raspberry Pi 4 boot stub that lets Linux write the Cortex-A72's prefetch controls.
 *
 * The firmware loads it at address 0 and starts all four cores there, at EL3 with the MMU off.
 * It takes the place of the firmware's own stub, so it also has to prepare the machine as Linux's
 * Documentation/arch/arm64/booting.rst demands. It offers no PSCI, and knows only the default
 * address map (arm_peri_high=0).
 */

#define BIT(n) (1 << (n))

/* BCM2711 */
#define ARM_LOCAL		0xff800000
#define TIMER_CONTROL		0x0
#define TIMER_PRESCALER		0x8
#define PRESCALE_BY_ONE		0x80000000
#define CRYSTAL_HZ		54000000

/* GIC-400 */
#define GICD			0xff841000
#define GICD_CTLR		0x0
#define GICD_TYPER		0x4
#define GICD_IGROUPR		0x80
#define GICC			0xff842000
#define GICC_CTLR		0x0
#define GICC_PMR		0x4
#define BOTH_GROUPS		(BIT(0) | BIT(1))
#define NO_BYPASS		(0xf << 5)

/* Cortex-A72 */
#define L2CTLR_EL1		S3_1_C11_C0_2
#define L2_DATA_3_CYCLES	2
#define L2_DATA_SETUP		BIT(5)
#define CPUECTLR_EL1		S3_1_C15_C2_1
#define SMPEN			BIT(6)
#define OPEN_CPUACTLR		BIT(0)
#define OPEN_CPUECTLR		BIT(1)
#define OPEN_L2_CONTROLS	(7 << 4)

/* Armv8-A */
#define SCR_NON_SECURE		BIT(0)
#define SCR_RES1		(3 << 4)
#define SCR_NO_SMC		BIT(7)
#define SCR_HVC			BIT(8)
#define SCR_AARCH64		BIT(10)
#define SCTLR_EL2_RES1		0x30c50830
#define SPSR_EL2H		9
#define SPSR_DAIF		(0xf << 6)

/* Clobbers x9. */
.macro set register, value
	ldr	x9, =\value
	msr	\register, x9
.endm

/* Clobbers x9. */
.macro store base, offset, value
	ldr	w9, =\value
	str	w9, [\base, #\offset]
.endm

core	.req	x19
gicd	.req	x20

	.global	_start
_start:
	b	reset

	/* The device tree's cpu-release-addr of each core: Linux writes an entry point there. */
	.org	0xd8
spin_table:
	.quad	0, 0, 0
	/* Core 3's slot. The firmware finds its magic number and version here, and zeroes both. */
	.word	0x5afe570b, 0
	/* The firmware fills these in. */
device_tree:
	.word	0
kernel:
	.word	0

reset:
	/*
	 * A write to CPUACTLR_EL1 traps to any higher level that has not opened it. The firmware's
	 * stub opens the same registers at EL3, but none at EL2.
	 */
	set	ACTLR_EL3, (OPEN_CPUACTLR | OPEN_CPUECTLR | OPEN_L2_CONTROLS)
	set	ACTLR_EL2, OPEN_CPUACTLR

	/* The core has to be coherent with the others before Linux turns its caches on. */
	set	CPUECTLR_EL1, SMPEN

	/* The L2 timing of a default boot, so that measurements compare. */
	mrs	x9, L2CTLR_EL1
	orr	x9, x9, #L2_DATA_3_CYCLES
	orr	x9, x9, #L2_DATA_SETUP
	msr	L2CTLR_EL1, x9

	set	CNTFRQ_EL0, CRYSTAL_HZ
	msr	CNTVOFF_EL2, xzr

	mrs	core, MPIDR_EL1
	and	core, core, #3
	ldr	gicd, =GICD
	cbnz	core, own_interrupts

	/* Core 0 prepares what the cores share. The counter ticks once for each crystal cycle. */
	ldr	x10, =ARM_LOCAL
	str	wzr, [x10, #TIMER_CONTROL]
	store	x10, TIMER_PRESCALER, PRESCALE_BY_ONE

	/* Interrupts start in group 0, which is secure and so hidden from Linux. */
	ldr	w10, [gicd, #GICD_TYPER]
	and	x10, x10, #0x1f			// the last word of 32 interrupts
	add	x11, gicd, #GICD_IGROUPR
	mov	w9, #-1
1:	str	w9, [x11, x10, lsl #2]
	subs	x10, x10, #1
	b.gt	1b
	store	gicd, GICD_CTLR, BOTH_GROUPS

own_interrupts:
	/* Each core has its own word 0, for its timers and the other cores' calls. */
	store	gicd, GICD_IGROUPR, 0xffffffff
	ldr	x10, =GICC
	/* Linux cannot change the priority mask while it is in the secure half, as at reset. */
	store	x10, GICC_PMR, 0xff
	store	x10, GICC_CTLR, (BOTH_GROUPS | NO_BYPASS)

	/* Nothing stays behind at EL3, so neither SMC nor floating point may trap to it. */
	msr	CPTR_EL3, xzr
	set	SCR_EL3, (SCR_NON_SECURE | SCR_RES1 | SCR_NO_SMC | SCR_HVC | SCR_AARCH64)
	set	SCTLR_EL2, SCTLR_EL2_RES1	// little-endian, MMU and caches off
	set	SPSR_EL3, (SPSR_EL2H | SPSR_DAIF)
	adr	x9, at_el2
	msr	ELR_EL3, x9
	dsb	sy
	eret

at_el2:
	/* x0 to x3 are zero for Linux, but for the device tree in core 0's x0. */
	.irp	argument, x0, x1, x2, x3
	mov	\argument, xzr
	.endr
	cbnz	core, parked
	ldr	w0, device_tree
	ldr	w9, kernel
	br	x9

parked:
	adr	x10, spin_table
1:	ldr	x9, [x10, core, lsl #3]
	cbnz	x9, 2f
	wfe
	b	1b
2:	br	x9

	.ltorg
