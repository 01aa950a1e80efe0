//go:build !purego

#include "textflag.h"

TEXT ·prefetch(SB), NOSPLIT, $0-24
	MOVD addresses_base+0(FP), R0
	MOVD addresses_len+8(FP), R1
	B    test

next:
	MOVD.P 8(R0), R2
	PRFM   (R2), PLDL1KEEP

test:
	SUBS $1, R1
	BGE  next
	RET

TEXT ·prefetchScaled(SB), NOSPLIT, $0-48
	MOVD hashes_base+0(FP), R0
	MOVD hashes_len+8(FP), R1
	MOVD count+24(FP), R3
	MOVD size+32(FP), R4
	MOVD base+40(FP), R5
	B    test

next:
	MOVD.P 8(R0), R2
	UMULH  R3, R2
	MUL    R4, R2
	ADD    R5, R2
	PRFM   (R2), PLDL1KEEP

test:
	SUBS $1, R1
	BGE  next
	RET
