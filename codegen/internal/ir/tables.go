package ir

import (
	"github.com/fgc/fgc/runtime/machine"
)

// part is a field of a Stmt that only some kinds use.
type part uint8

const (
	partVar part = 1 << iota
	partSrc
	partX
	partY
	partLabel
	partBody
	partElse
	partFunc
)

// access says what a statement does with its Var.
type access uint8

const (
	read access = iota + 1
	written
)

// kinds describes each kind of statement. The verifier rejects a kind that is missing here.
var kinds = [...]struct {
	name               string
	required, optional part
	variable           access
	repeats            bool
}{
	Store:   {name: "store", required: partVar | partX | partY, variable: written},
	Clear:   {name: "clear", required: partVar, variable: written},
	Copy:    {name: "copy", required: partVar | partSrc, variable: written},
	If:      {name: "if", required: partX, optional: partBody | partElse},
	Block:   {name: "block", optional: partLabel | partBody},
	Loop:    {name: "loop", optional: partLabel | partBody, repeats: true},
	For:     {name: "for", required: partVar | partX | partY, optional: partLabel | partBody, variable: written, repeats: true},
	Break:   {name: "break", required: partLabel},
	Call:    {name: "call", required: partFunc},
	Explore: {name: "explore", optional: partBody, repeats: true},
	Resume:  {name: "resume", required: partVar, variable: written},
	Keep:    {name: "keep", required: partX | partY},
	Emit:    {name: "emit", required: partVar | partX, variable: read},
	Tag:     {name: "tag", required: partX},
	Cover:   {name: "cover", required: partX, optional: partY},
	Violate: {name: "violate"},
	Event:   {name: "event", optional: partVar, variable: read},
	Poll:    {name: "poll"},
	Pause:   {name: "pause", optional: partBody},
}

func (k Kind) String() string { return kinds[k].name }

// ops describes each operation. The verifier rejects an operation that is missing here.
var ops = [...]struct {
	name        string
	operands    int
	commutative bool
	comparison  bool
}{
	Const:         {name: "const"},
	Load:          {name: "load", operands: 1},
	Add:           {name: "+", operands: 2, commutative: true},
	Sub:           {name: "-", operands: 2},
	Mul:           {name: "*", operands: 2, commutative: true},
	Div:           {name: "/", operands: 2},
	Rem:           {name: "%", operands: 2},
	And:           {name: "&", operands: 2, commutative: true},
	Or:            {name: "|", operands: 2, commutative: true},
	Xor:           {name: "^", operands: 2, commutative: true},
	Shl:           {name: "<<", operands: 2},
	Shr:           {name: ">>", operands: 2},
	Eq:            {name: "==", operands: 2, commutative: true, comparison: true},
	Ne:            {name: "!=", operands: 2, commutative: true, comparison: true},
	Lt:            {name: "<", operands: 2, comparison: true},
	Le:            {name: "<=", operands: 2, comparison: true},
	Below:         {name: "below", operands: 2, comparison: true},
	Select:        {name: "select", operands: 3},
	OnesCount:     {name: "onescount", operands: 1},
	BitLen:        {name: "bitlen", operands: 1},
	TrailingZeros: {name: "trailingzeros", operands: 1},
}

// String returns the operation's symbol or name. The symbols of the arithmetic ones are those that package arith takes.
func (op Op) String() string { return ops[op].name }

// IsCommutative reports whether the operation's two operands can change places.
func (op Op) IsCommutative() bool { return ops[op].commutative }

// IsComparison reports whether the operation compares two operands, and so yields 0 or 1 whatever they are.
func (op Op) IsComparison() bool { return ops[op].comparison }

// HasOpposite reports whether the operation is a comparison whose negation is a comparison of the same operands.
func (op Op) HasOpposite() bool { return op == Eq || op == Ne || op == Lt || op == Le }

// RoutineNames has the name of each routine's constant in package machine.
var RoutineNames = [machine.RoutineCount]string{
	machine.Init: "Init", machine.Expand: "Expand", machine.Rest: "Rest", machine.Judge: "Judge",
	machine.Sign: "Sign", machine.Permute: "Permute",
	machine.Steps: "Steps", machine.Start: "Start", machine.Advance: "Advance", machine.Inspect: "Inspect",
	machine.Refusal: "Refusal",
}

// EventNames has the name of each trace event's constant in package machine. The verifier rejects any other event.
var EventNames = [...]string{
	machine.EventBegin: "EventBegin", machine.EventRun: "EventRun", machine.EventCall: "EventCall",
	machine.EventResult: "EventResult", machine.EventMark: "EventMark", machine.EventFail: "EventFail",
	machine.EventReturned: "EventReturned", machine.EventCaught: "EventCaught", machine.EventCrash: "EventCrash",
	machine.EventLaw: "EventLaw", machine.EventAbort: "EventAbort", machine.EventPark: "EventPark",
	machine.EventCovered: "EventCovered", machine.EventInstance: "EventInstance", machine.EventDetail: "EventDetail",
	machine.EventViolation: "EventViolation", machine.EventEnd: "EventEnd", machine.EventAppend: "EventAppend",
	machine.EventNote: "EventNote",
}
