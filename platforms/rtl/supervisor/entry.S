/* SPDX-License-Identifier: MIT */
/* The supervisor runs in machine mode, on physical addresses. mscratch holds the current process. */
#define MPRV (1 << 17)
#define FLOATS 256

.macro	each_integer op
	.irp	n, 1,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	\op	x\n, 8 * \n(sp)
	.endr
.endm

.macro	each_float op
	.irp	n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
	\op	f\n, FLOATS + 8 * \n(a0)
	.endr
.endm

/* One access with the process's rights. */
.macro	as_user access:vararg
	li	t0, MPRV
	csrs	mstatus, t0
	\access
	csrc	mstatus, t0
	ret
.endm

	.section .init, "ax"
	.globl	_start, save_floats, restore_floats, user_byte, set_user_word
_start:
	lla	t0, entry
	csrw	mtvec, t0
	lla	sp, stack_top
	call	boot
	j	resume

	.balign	4
entry:
	csrrw	sp, mscratch, sp
	each_integer sd
	csrrw	t0, mscratch, sp
	sd	t0, 16(sp)
	csrr	t0, mepc
	sd	t0, 0(sp)
	lla	sp, stack_top
	call	trap
resume:
	mv	sp, a0
	csrw	mscratch, sp
	ld	t0, 0(sp)
	csrw	mepc, t0
	each_integer ld
	ld	sp, 16(sp)
	mret

save_floats:
	each_float fsd
	frcsr	t0
	sd	t0, FLOATS + 8 * 32(a0)
	ret

restore_floats:
	each_float fld
	ld	t0, FLOATS + 8 * 32(a0)
	fscsr	t0
	ret

user_byte:
	as_user	lbu a0, 0(a0)

set_user_word:
	as_user	sd a1, 0(a0)

	.bss
	.balign	64
	.space	4096
stack_top:
