//go:build !purego

#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVQ addresses_base+0(FP), SI
	MOVQ addresses_len+8(FP), CX
	JMP  test

next:
	MOVQ       (SI), AX
	PREFETCHT0 (AX)
	ADDQ       $8, SI

test:
	SUBQ $1, CX
	JGE  next
	RET

TEXT ·prefetchScaled(SB), NOSPLIT, $0-48
	MOVQ hashes_base+0(FP), SI
	MOVQ hashes_len+8(FP), CX
	MOVQ count+24(FP), R8
	MOVQ size+32(FP), R9
	MOVQ base+40(FP), R10
	JMP  test

next:
	MOVQ       (SI), AX
	MULQ       R8
	IMULQ      R9, DX
	PREFETCHT0 (R10)(DX*1)
	ADDQ       $8, SI

test:
	SUBQ $1, CX
	JGE  next
	RET
