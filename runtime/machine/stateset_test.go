package machine

import (
	"slices"
	"testing"
)

func TestWalkIsBreadthFirstAndVisitsEachStateOnce(t *testing.T) {
	var set StateSet
	set.Add([]uint64{1})
	var visited []uint64
	successor := make([]uint64, 1) // reused, as a stepper's buffer is
	for _, state := range set.Walk() {
		visited = append(visited, state[0])
		for bit := range uint64(2) {
			successor[0] = (2*state[0] + bit) % 8
			set.Add(successor)
		}
	}
	if want := []uint64{1, 2, 3, 4, 5, 6, 7, 0}; !slices.Equal(visited, want) {
		t.Errorf("visited %v, want %v", visited, want)
	}
}

func TestFreeIdentityPrefersTheModelsOwnName(t *testing.T) {
	order := IDOf("Order", 3)
	for _, test := range []struct {
		name  string
		taken []uint64
		want  string
	}{
		{"Order3", nil, "Order3"},
		{"Order3", []uint64{0, 2}, "Order2"},
		{"Order(3)", nil, "Order1"},
		{"a-17", []uint64{0}, "Order2"},
		{"a-17", []uint64{0, 1, 2}, ""},
	} {
		got, free := FreeIdentity(order, test.name, 0, func(code uint64) bool { return slices.Contains(test.taken, code) })
		if got.String() != test.want || free != (test.want != "") {
			t.Errorf("%s with %v taken is %q, %v; want %q", test.name, test.taken, got, free, test.want)
		}
	}
}
