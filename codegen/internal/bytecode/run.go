package bytecode

import (
	"math/bits"

	"github.com/fgc/fgc/runtime/machine"
)

type opcode uint32

// In the comments a, b, c and d are the words of the frame at those indexes, and #a is the number itself.
const (
	opMove         opcode = iota // d = a
	opField                      // d = a >> #b & c
	opShiftedField               // d = a >> b & c
	opInsert                     // d = a & b | c
	opAdd                        // d = a + b, and likewise down to opBelow
	opSub
	opMul
	opAnd
	opOr
	opXor
	opShl
	opShr
	opEq
	opNe
	opLt
	opLe
	opBelow
	opMaskedEq // d = a & c == b
	opMaskedNe // d = a & c != b
	opSelect   // d = b if a, else c
	opBitLen   // d = the bit length of a
	opTrailingZeros
	opJump   // to #d
	opJumpEq // to #d if a & c == b
	opJumpNe // to #d if a & c != b
	opJumpLt // to #d if a < b
	opJumpLe // to #d if a <= b
	opNext   // a++, then to #d if a < b
	opCall   // to #d, leaving the return address in a
	opReturn // to a
	opCover  // covers the coverage point #d + b, if a
	opEmit   // emits the #c words from b, if a

	// The rest call functions. They are kept out of run, which can then hold all that it needs in registers.
	opHalt
	opDiv       // d = a / b
	opRem       // d = a % b
	opOnesCount // d = the number of ones in a
	opPeek      // d = #e bits of the #c words from a, at the offset b
	opPoke      // #e bits of the #c words from d, at the offset b, become a
	opClear     // clears the #c words from d
	opCopy      // copies the #c words from a to d
	opReset     // resets the choice stack #c, which the next three use too
	opResume    // d = its next candidate
	opKeep      // keeps the candidate a; b says whether there are more
	opMore      // d = whether it has another run
	opTag       // appends the tag a
	opViolate   // reports a violation at the check site #d
	opEvent     // a trace event of kind #e about #d, with the #c words from a
	opPoll
)

type instruction struct {
	op            opcode
	d, a, b, c, e uint32
}

// run executes from pc, and returns the index of the first instruction that it leaves to its caller.
func run(code []instruction, r []uint64, w *machine.Worker, pc uint32) uint32 {
	for {
		in := &code[pc]
		pc++
		switch in.op { //nolint:exhaustive // An opcode that is missing here reaches perform, which panics.
		case opMove:
			r[in.d] = r[in.a]
		case opField:
			r[in.d] = r[in.a] >> (in.b & 63) & r[in.c]
		case opShiftedField:
			r[in.d] = r[in.a] >> r[in.b] & r[in.c]
		case opInsert:
			r[in.d] = r[in.a]&r[in.b] | r[in.c]
		case opAdd:
			r[in.d] = r[in.a] + r[in.b]
		case opSub:
			r[in.d] = r[in.a] - r[in.b]
		case opMul:
			r[in.d] = r[in.a] * r[in.b]
		case opAnd:
			r[in.d] = r[in.a] & r[in.b]
		case opOr:
			r[in.d] = r[in.a] | r[in.b]
		case opXor:
			r[in.d] = r[in.a] ^ r[in.b]
		case opShl:
			r[in.d] = r[in.a] << r[in.b]
		case opShr:
			r[in.d] = r[in.a] >> r[in.b]
		case opEq:
			r[in.d] = machine.Bit(r[in.a] == r[in.b])
		case opNe:
			r[in.d] = machine.Bit(r[in.a] != r[in.b])
		case opLt:
			r[in.d] = machine.Bit(int64(r[in.a]) < int64(r[in.b]))
		case opLe:
			r[in.d] = machine.Bit(int64(r[in.a]) <= int64(r[in.b]))
		case opBelow:
			r[in.d] = machine.Bit(r[in.a] < r[in.b])
		case opMaskedEq:
			r[in.d] = machine.Bit(r[in.a]&r[in.c] == r[in.b])
		case opMaskedNe:
			r[in.d] = machine.Bit(r[in.a]&r[in.c] != r[in.b])
		case opSelect:
			r[in.d] = machine.Select(r[in.a] != 0, r[in.b], r[in.c])
		case opBitLen:
			r[in.d] = uint64(bits.Len64(r[in.a]))
		case opTrailingZeros:
			r[in.d] = uint64(bits.TrailingZeros64(r[in.a]))
		case opJump:
			pc = in.d
		case opJumpEq:
			if r[in.a]&r[in.c] == r[in.b] {
				pc = in.d
			}
		case opJumpNe:
			if r[in.a]&r[in.c] != r[in.b] {
				pc = in.d
			}
		case opJumpLt:
			if int64(r[in.a]) < int64(r[in.b]) {
				pc = in.d
			}
		case opJumpLe:
			if int64(r[in.a]) <= int64(r[in.b]) {
				pc = in.d
			}
		case opNext:
			r[in.a]++
			if int64(r[in.a]) < int64(r[in.b]) {
				pc = in.d
			}
		case opCall:
			r[in.a] = uint64(pc)
			pc = in.d
		case opReturn:
			pc = uint32(r[in.a])
		case opCover:
			if r[in.a] != 0 {
				w.Cover[uint64(in.d)+r[in.b]] = 1
			}
		case opEmit:
			// A state of one word that fits is written whatever the condition, which saves a branch.
			n := len(w.Out)
			if in.c != 1 || n == cap(w.Out) {
				return pc - 1
			}
			w.Out[:n+1][n] = r[in.b]
			w.Out = w.Out[:n+int(r[in.a])]
		default:
			// These are perform's, and opHalt. Naming them would only lengthen the table of jumps.
			return pc - 1
		}
	}
}

// perform executes an instruction that run has left to its caller.
func (in *instruction) perform(r []uint64, w *machine.Worker) {
	switch in.op { //nolint:exhaustive // The others are run's.
	case opEmit:
		if r[in.a] != 0 {
			w.Out = append(w.Out, r[in.b:][:in.c]...)
		}
	case opDiv:
		r[in.d] = machine.Quotient(r[in.a], r[in.b])
	case opRem:
		r[in.d] = machine.Remainder(r[in.a], r[in.b])
	case opOnesCount:
		r[in.d] = uint64(bits.OnesCount64(r[in.a]))
	case opPeek:
		r[in.d] = machine.Peek(r[in.a:][:in.c], r[in.b], uint64(in.e))
	case opPoke:
		machine.Poke(r[in.d:][:in.c], r[in.b], uint64(in.e), r[in.a])
	case opClear:
		clear(r[in.d:][:in.c])
	case opCopy:
		copy(r[in.d:][:in.c], r[in.a:])
	case opReset:
		w.Choices[in.c].Reset()
	case opResume:
		r[in.d] = w.Choices[in.c].Resume()
	case opKeep:
		w.Choices[in.c].Keep(r[in.a], r[in.b] != 0)
	case opMore:
		r[in.d] = machine.Bit(w.Choices[in.c].Next())
	case opTag:
		w.Tags = append(w.Tags, uint32(r[in.a]))
	case opViolate:
		w.Violate(int(in.d))
	case opEvent:
		w.Event(machine.EventKind(in.e), int(in.d), r[in.a:][:in.c]...)
	case opPoll:
		w.Poll()
	default:
		panic("bytecode: an opcode has no implementation")
	}
}
