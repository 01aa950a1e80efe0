package machine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	order  = IDOf("Order", 3)
	colour = EnumOf("Colour", "Red", "Green", "Blue")
	msg    = RecordOf("Msg", Field{Name: "to", Type: order}, Field{Name: "tint", Type: OptionalOf(colour)})
	int64s = RangeOf(math.MinInt64, math.MaxInt64)
)

func mustParse(t *testing.T, typ *Type, text string) Value {
	t.Helper()
	v, err := ParseJSON(typ, []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestPackingAndSpelling(t *testing.T) {
	for _, c := range []struct {
		typ        *Type
		json, text string
		words      []uint64
	}{
		{RangeOf(-2, 5), " 3.0\n", "3", []uint64{5}},
		{RangeOf(7, 7), "7", "7", []uint64{0}},
		{OptionalOf(order), `"Order1"`, "Order1", []uint64{1}},
		{OptionalOf(int64s), "-9223372036854775808", "-9223372036854775808", []uint64{0, 1}},
		{msg, `{"to":"Order3"}`, "Msg(to: Order3, tint: none)", []uint64{2 << 2}},
		{SetOf(msg), `[{"to":"Order2","tint":"Red"}]`, "{Msg(to: Order2, tint: Red)}", []uint64{1 << 5}},
		{ListOf(colour, 3), `["Blue","Red"]`, "[Blue, Red]", []uint64{3 | 1<<2}},
		{BagOf(colour, 3), `["Blue","Red"]`, "[Red, Blue]", []uint64{1 | 3<<2}},
		{ListOf(BoolType, 4), `[true,false]`, "[true, false]", []uint64{1 | 2<<4}},
		{MapOf(BoolType, colour), `{"true":"Blue"}`, "{false: Red, true: Blue}", []uint64{2 << 2}},
		{RecordOf("", msg.Fields...), `["Order2",null]`, "(Order2, none)", []uint64{1 << 2}},
	} {
		if v := mustParse(t, c.typ, c.json); v.String() != c.text || !slices.Equal(v.Words, c.words) {
			t.Errorf("%s as %s: got %s %x, want %s %x", c.json, c.typ, v, v.Words, c.text, c.words)
		}
	}
}

func TestBadJSONIsExplained(t *testing.T) {
	for _, c := range []struct {
		typ        *Type
		json, want string
	}{
		{BoolType, `"true"`, `got "true", want true or false`},
		{BoolType, ``, `not JSON: unexpected end of JSON input`},
		{RangeOf(0, 2), `3`, `got 3, want an integer in 0..2`},
		{RangeOf(0, 2), `1.5`, `got 1.5, want an integer in 0..2`},
		{colour, `null`, `got null, want one of "Red", "Green", "Blue"`},
		{order, `"1"`, `got "1", want one of "Order1" to "Order3"`},
		{ListOf(msg, 2), `[{"to":"Order4"}]`, `[0].to: got "Order4", want one of "Order1" to "Order3"`},
		{msg, `{}`, `to: missing: want one of "Order1" to "Order3"`},
		{msg, `{"too":1}`, `unknown field "too": want an object with the fields {to, tint}`},
		{MapOf(order, BoolType), `{"x":true}`, `unknown key "x": want one like "Order1"`},
		{BagOf(BoolType, 1), `[true,true]`, `got 2 elements, want at most 1`},
		{SetOf(order), `null`, `got null, want an array for set[Order]`},
	} {
		if _, err := ParseJSON(c.typ, []byte(c.json), nil); err == nil || err.Error() != c.want {
			t.Errorf("%s as %s: got %v, want %s", c.json, c.typ, err, c.want)
		}
	}
}

func randomType(r *rand.Rand, depth int) *Type {
	keys := []*Type{BoolType, order, colour, msg, OptionalOf(msg), RangeOf(-1, 3), RangeOf(4, 4)}
	key := keys[r.IntN(len(keys))]
	if depth == 0 {
		return []*Type{key, key, int64s, SetOf(key)}[r.IntN(4)]
	}
	a, b := randomType(r, r.IntN(depth)), randomType(r, depth-1)
	fields := []Field{{Name: "a", Type: a}, {Name: "b", Type: b}}
	return []*Type{
		OptionalOf(b), RecordOf("R", fields...), UnionOf(fields...), MapOf(key, b), ListOf(b, r.IntN(5)), BagOf(b, 3),
	}[r.IntN(6)]
}

func randomValue(r *rand.Rand, t *Type) Value {
	v := NewValue(t)
	switch t.Kind {
	case Optional:
		if r.IntN(3) > 0 {
			v.SetSome(randomValue(r, t.Elem))
		}
	case Record:
		for i, field := range t.Fields {
			v.Field(i).Set(randomValue(r, field.Type))
		}
	case Union:
		x := v.SetVariant(r.IntN(len(t.Fields)))
		x.Set(randomValue(r, x.Type))
	case Map:
		for _, entry := range v.Entries() {
			entry.Set(randomValue(r, t.Elem))
		}
	case Set, List, Bag:
		for range r.IntN(4) {
			v.Add(randomValue(r, t.Elem))
		}
	case Invalid, Bool, Range, Enum, ID, Data:
		v.SetCode(min(r.Uint64()&Ones(t.Width), t.Max))
	}
	return v
}

func TestJSONRoundTripsAtAnyOffset(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		typ := randomType(r, r.IntN(4))
		v := randomValue(r, typ)
		moved := Value{typ, slices.Repeat([]uint64{math.MaxUint64}, len(v.Words)+2), r.IntN(128)}
		moved.Set(v)
		text := moved.AppendJSON(nil, nil)
		if back := mustParse(t, typ, string(text)); !slices.Equal(back.Words, v.Words) {
			t.Fatalf("%s as %s came back as %s", text, typ, back)
		}
	}
}

func TestIndexesAscendWithValues(t *testing.T) {
	typ := OptionalOf(RecordOf("R", Field{Name: "m", Type: msg}, Field{Name: "n", Type: RangeOf(1, 3)}))
	for i := range typ.Count {
		if v := ValueAt(typ, i); v.Index() != i || i > 0 && ValueAt(typ, i-1).Compare(v) >= 0 {
			t.Errorf("index %d is %s, with the index %d", i, v, v.Index())
		}
	}
}

func TestChangesNameTheirPath(t *testing.T) {
	typ := MapOf(colour, msg)
	schema := Schema{Fields: []Field{{Name: "box", Type: typ}}}
	got := schema.Changes(NewValue(typ).Words, mustParse(t, typ, `{"Green":{"to":"Order2"}}`).Words)
	if want := "[{box[Green].to Order1 Order2}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestStepperTakesItsOwnOutputWithoutAllocating(t *testing.T) {
	m := &Machine{Schema: &Schema{Words: 1, Transitions: []Transition{{Params: RecordOf("")}}}}
	m.Routines[Steps] = func(w *Worker, states []uint64) {
		for _, add := range []uint64{10, 1} {
			w.Event(EventBegin, 0)
			w.Event(EventEnd, 0, states[0]+add)
		}
	}
	stepper, state := m.NewStepper(), []uint64{0}
	allocations := testing.AllocsPerRun(9, func() { state = stepper.Steps(stepper.Steps(state)[0].Next)[1].Next })
	if allocations != 0 || state[0] != 110 {
		t.Errorf("got %v allocations and the state %d, want none and 110", allocations, state[0])
	}
}
