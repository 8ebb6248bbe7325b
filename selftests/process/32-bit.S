/* SPDX-License-Identifier: GPL-2.0-only */
/* An i386 program that needs no 32-bit C library: write(), then pause(). */
	.globl	_start
_start:
	movl	$4, %eax
	movl	$1, %ebx
	movl	$ready, %ecx
	movl	$6, %edx
	int	$0x80
	movl	$29, %eax
	int	$0x80
ready:
	.ascii	"ready\n"

	.section .note.GNU-stack, "", @progbits
