package report

// Whole reports of real models are pinned by the command line's scripts. These are the parts that those do not reach.

import (
	"strings"
	"testing"

	"github.com/fgc/fgc/runtime/explore"
	"github.com/fgc/fgc/runtime/machine"
)

func TestALongCollectionIsToldByItsDifference(t *testing.T) {
	job := machine.EnumOf("Job", "Alphabetical", "Biographical", "Chronological")
	const a, b, c = `"Alphabetical"`, `"Biographical"`, `"Chronological"`
	for _, test := range []struct {
		typ            *machine.Type
		from, to, want string
	}{
		{machine.SetOf(job), "", a, "{} -> {Alphabetical}"},
		{machine.SetOf(job), a + "," + b, b + "," + c, "gains Chronological and loses Alphabetical"},
		{machine.BagOf(job, 3), a + "," + b, a + "," + a + "," + b, "gains Alphabetical"},
		{machine.ListOf(job, 3), b + "," + a, b + "," + a + "," + b, "gains Biographical"},
		{machine.ListOf(job, 3), b + "," + a + "," + b, a + "," + b, "loses Biographical"},
		{machine.ListOf(job, 3), a + "," + b, b + "," + a, "[Alphabetical, Biographical] -> [Biographical, Alphabetical]"},
	} {
		from, _ := machine.ParseJSON(test.typ, []byte("["+test.from+"]"), nil)
		to, _ := machine.ParseJSON(test.typ, []byte("["+test.to+"]"), nil)
		if got := changeOf(machine.Change{Path: "x", From: from, To: to}).String(); got != "x: "+test.want {
			t.Errorf("got %s, want x: %s", got, test.want)
		}
	}
}

func TestALargeMapLeavesOutItsZeros(t *testing.T) {
	v, _ := machine.ParseJSON(machine.MapOf(machine.RangeOf(1, 100), machine.RangeOf(5, 9)), []byte(`{"42": 6}`), nil)
	if got, want := Brief(v), "{42: 6, else: 5}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestATraceWithoutItsStartKeepsItsNumbers(t *testing.T) {
	none := machine.RecordOf("")
	m := &machine.Machine{Schema: &machine.Schema{
		Words: 1, Fields: []machine.Field{{Name: "n", Type: machine.RangeOf(0, 9999)}},
		Transitions: []machine.Transition{{Name: "Tick", Params: none, Runs: -1}}, CheckSites: []machine.CheckSite{{Message: "too far"}},
	}}
	trace := &explore.Trace{Initial: []uint64{5000}, Skipped: 5000}
	for n := range uint64(300) {
		trace.Steps = append(trace.Steps, machine.Outcome{Args: machine.NewValue(none), PC: -1, LawBroken: -1, Next: []uint64{5001 + n}})
	}
	r := New(m, &explore.Result{Findings: []explore.Finding{{Kind: machine.KindAssert, Name: "Tick", Property: -1, Trace: trace}}}, Options{})
	want := "… 5,200 steps 5201 Tick happens :0 n: 5200 -> 5201"
	if got := strings.Join(strings.Fields(r.Text(Style{})), " "); !strings.Contains(got, "too far "+want) {
		t.Errorf("got %s, want it to start with %s", got, want)
	}
}

func TestWhatIsNotJudgedNeverPasses(t *testing.T) {
	m := &machine.Machine{Schema: &machine.Schema{Properties: []machine.Property{{Kind: machine.KindGoal, Name: "G"}}}}
	if r := New(m, &explore.Result{NotJudged: []int{0}}, Options{}); r.Verdict != Incomplete {
		t.Errorf("got %s", r.Verdict)
	}
	stopped := New(m, &explore.Result{Stop: explore.TimeCap}, Options{})
	if s := JudgeScenario(&machine.Scenario{Violations: []string{"G"}}, stopped); s.Status != ScenarioIncomplete {
		t.Errorf("a stopped scenario is %s", s.Status)
	}
}
