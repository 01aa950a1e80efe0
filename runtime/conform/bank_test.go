package conform_test

import (
	"slices"
	"testing"

	"github.com/fgc/fgc/runtime/conform"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/typed"
	"github.com/fgc/fgc/verify"
)

const bankModel = `
model Bank
const Orders = 2
const Runs = 2
const Claims = true
crashes 1
concurrency Runs
id Order = Orders
state {
  seen: set[Order]
  charges: map[Order]0..2
}
block IsNew(o: Order) -> bool {
  let fresh = !(o in seen)
  if Claims { seen.add(o) }
  return fresh
}
extern block Charge(o: Order) {
  either { charges[o] += 1 } or { fail timeout } or { charges[o] += 1; mark lost; fail timeout }
}
block Remember(o: Order) { seen.add(o) }
block Charges(o: Order) -> 0..2 { return charges[o] }
flow Pay(o: Order) on crash drop {
  if IsNew(o) {
    try { Charge(o) } catch timeout {}
    Remember(o)
  }
}
flow Ask(o: Order) on crash restart { Charges(o) }
action Refund(o: Order) when Claims && charges[o] == 1 { charges[o] = 0; seen.remove(o) }
invariant Once(o: Order): charges[o] <= 1
`

// loadModel takes constants as names and values in turn.
func loadModel(t testing.TB, text string, defines ...string) *verify.Model {
	t.Helper()
	source := verify.Source{Path: "bank.flow", Read: func(string) ([]byte, error) { return []byte(text), nil }}
	source.Defines = map[string]string{}
	for pair := range slices.Chunk(defines, 2) {
		source.Defines[pair[0]] = pair[1]
	}
	model, problems := verify.Load(source)
	if model == nil {
		t.Fatal(problems.Err())
	}
	return model
}

type bankState struct {
	seen    []string
	charges map[string]int
}

// bank is the code. Its hooks put faults in.
type bank struct {
	bankState
	claims     bool
	aim        conform.Aim
	afterCrash func()
	override   conform.Steps
}

func newBank() *bank { return &bank{claims: true, override: conform.Steps{}} }

func (b *bank) Reset(bankState) error {
	b.bankState = bankState{charges: map[string]int{}}
	return nil
}

func (b *bank) Project() (bankState, error) { return b.bankState, nil }

func (b *bank) Crash(conform.Call, conform.Policy) error {
	if b.afterCrash != nil {
		b.afterCrash()
	}
	return nil
}

func (b *bank) remember(o string) {
	if !slices.Contains(b.seen, o) {
		b.seen = append(b.seen, o)
	}
}

func (b *bank) options(hidden ...string) conform.Options {
	return conform.Options{Hidden: hidden, Steer: func(aim conform.Aim) { b.aim = aim }}
}

var (
	orders, flags, counts = typed.ID[string](), typed.Bool(), typed.Int[int]()

	bankCodec = typed.Record(
		typed.Field(typed.Slice(orders), func(s *bankState) *[]string { return &s.seen }),
		typed.Field(typed.Map(orders, counts), func(s *bankState) *map[string]int { return &s.charges }),
	)
)

type stepFunc = func(conform.Call, machine.Value, machine.Value) error

func onOrder(do func(o string, result machine.Value) error) stepFunc {
	return func(_ conform.Call, args, result machine.Value) error { return do(orders.Get(args.Field(0)), result) }
}

// system is what generated code would be.
func (b *bank) system(model *verify.Model) *conform.System {
	steps := conform.Steps{
		"IsNew": onOrder(func(o string, result machine.Value) error {
			fresh := !slices.Contains(b.seen, o)
			if b.claims {
				b.remember(o)
			}
			return flags.Put(result, fresh)
		}),
		"Charge": onOrder(func(o string, _ machine.Value) error {
			if !b.aim.Makes("timeout") || b.aim.Makes("lost") {
				b.charges[o]++
			}
			if b.aim.Makes("timeout") {
				return conform.Mark("timeout")
			}
			return nil
		}),
		"Remember": onOrder(func(o string, _ machine.Value) error { b.remember(o); return nil }),
		"Charges":  onOrder(func(o string, result machine.Value) error { return counts.Put(result, b.charges[o]) }),
		"Refund": onOrder(func(o string, _ machine.Value) error {
			if b.charges[o] != 1 {
				panic("a refund that was not possible")
			}
			delete(b.charges, o)
			b.seen = slices.DeleteFunc(b.seen, func(other string) bool { return other == o })
			return nil
		}),
	}
	for name, step := range b.override {
		steps[name] = step
	}
	m := model.Machine()
	return conform.NewSystem(func() *machine.Machine { return m }, bankCodec, b, steps)
}
