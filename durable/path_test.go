package durable_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/internal/flowtest"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/verify"
)

// TestHistoriesStayOnExploredPaths drives every shared case and example at random, with all blocks made extern and
// with crashes, cancels and overlaps. Each state that an instance may be in must be one that a search reaches.
func TestHistoriesStayOnExploredPaths(t *testing.T) {
	models, events := 0, 0
	for _, file := range slices.Concat(flowtest.Files(t, "../testdata/cases"), flowtest.Files(t, "../examples")) {
		text := regexp.MustCompile(`(?m)^block `).ReplaceAllString(file.Text, "extern block ")
		for _, text := range []string{file.Text, text, text + "\ncrashes 2"} {
			m, err := read(text)
			if err != nil {
				continue
			}
			reached := reachable(text)
			for seed := uint64(0); seed < 4 && reached != nil; seed++ {
				h := hostOf(t, m)
				wander(h, rand.New(rand.NewPCG(seed, 1)), func(event durable.Event) {
					events++
					for _, state := range h.in.States {
						if spelled := spell(m.Schema, state); !reached[spelled] {
							t.Fatalf("%s, seed %d: %s leads to %s, which no search reaches\n%s", file.Name, seed, marshal(event), spelled, text)
						}
					}
				})
				h.replays()
			}
			if reached != nil {
				models++
			}
		}
	}
	if t.Logf("%d models, %d events", models, events); models < 50 || events < 2000 {
		t.Error("too little was executed")
	}
}

// spell leaves out payloads, and the locals of runs, since a search keeps no local of type data.
func spell(s *machine.Schema, state []uint64) string {
	text := string(s.State(state).AppendJSON(nil, nil))
	for _, counter := range s.Counters {
		if counter.Name != machine.NextHandle && counter.Type.Kind != machine.Bag {
			text += " " + counter.In(state).String()
		}
	}
	var runs []int
	for transition := range s.Transitions {
		for run := range s.Runs(state, transition).Elements() {
			runs = append(runs, s.ProgramCounterOf(transition, run))
		}
	}
	slices.Sort(runs)
	return fmt.Sprint(text, runs)
}

// reachable is nil for a model that is large, or has a finding that ends a path.
func reachable(text string) map[string]bool {
	search, _ := verify.Load(verify.Source{Path: "test.flow", NoReduce: true, Read: func(string) ([]byte, error) { return []byte(text), nil }})
	stepper, reached, seen := search.Machine().NewStepper(), map[string]bool{}, map[string]bool{}
	var queue [][]uint64
	add := func(state []uint64) {
		if key := fmt.Sprint(state); !seen[key] {
			seen[key], queue = true, append(queue, slices.Clone(state))
		}
	}
	for _, state := range stepper.Init() {
		add(state)
	}
	for i := 0; i < len(queue); i++ {
		if len(queue) > 3000 {
			return nil
		}
		reached[spell(search.Schema, queue[i])] = true
		for _, o := range stepper.Steps(queue[i]) {
			if o.Cut {
				return nil
			}
			add(o.Next)
		}
	}
	return reached
}

// wander applies random events for as long as the instance stays on the model.
func wander(h *host, random *rand.Rand, check func(durable.Event)) {
	for i := 0; i < 40 && len(h.Transitions) > 0; i++ {
		event := randomEvent(h, random, fmt.Sprint("r", i))
		if h.try(event) == nil {
			if h.in.OffModel || h.in.Seq > 2000 {
				return
			}
			check(event)
		}
	}
}

func randomEvent(h *host, random *rand.Rand, id string) durable.Event {
	if len(h.in.Runs) > 0 && random.IntN(4) > 0 {
		run := h.in.Runs[random.IntN(len(h.in.Runs))]
		event, replies := run.Lost(), h.Replies(h.in, run.ID)
		switch luck := random.IntN(20); {
		case luck == 0:
			return durable.Event{Kind: durable.Cancel, Run: run.ID}
		case luck < 3 && run.Calling():
			return event
		case len(replies) > 0:
			if event.Kind, event.Reply = durable.Report, &replies[random.IntN(len(replies))]; run.Status == durable.Frozen {
				event.Kind = durable.Resume
			}
			return event
		}
	}
	transition := h.Transitions[random.IntN(len(h.Transitions))]
	fields := transition.Params.Fields
	for _, field := range h.Checked.Fields {
		if field.Any && !field.Decl.World && h.in.Seq == 0 {
			fields = append(slices.Clip(fields), machine.Field{Name: field.Name, Type: field.Type})
		}
	}
	input := machine.NewValue(machine.RecordOf("", fields...))
	for i, field := range fields {
		if field.Type.Keyable {
			input.Field(i).Set(machine.ValueAt(field.Type, random.IntN(field.Type.Count)))
		}
	}
	if transition.Flow {
		return start(id, transition.Name, marshal(input))
	}
	event := signal(transition.Name, marshal(input))
	if len(h.Marks) > 0 && random.IntN(3) == 0 {
		event.Reply = &durable.Reply{Mark: h.Marks[random.IntN(len(h.Marks))].Name}
	}
	return event
}
