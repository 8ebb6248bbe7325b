/* SPDX-License-Identifier: GPL-2.0-only */
/* A 32-bit program that needs no 32-bit C library: write(), then pause(). */
	.globl	_start
_start:
#ifdef __arm__
	mov	r7, #4
	mov	r0, #1
	adr	r1, ready
	mov	r2, #6
	svc	#0
	mov	r7, #29
	svc	#0
#else
	movl	$4, %eax
	movl	$1, %ebx
	movl	$ready, %ecx
	movl	$6, %edx
	int	$0x80
	movl	$29, %eax
	int	$0x80
#endif
ready:
	.ascii	"ready\n"

	.section .note.GNU-stack, "", %progbits
