package conform_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/fgc/fgc/runtime/conform"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

const (
	started = `{"run":"a","start":"Pay","args":{"o":"ord_7"}}` + "\n"
	claimed = started + `{"run":"a","block":"IsNew","result":true}` + "\n"
	asked   = `{"run":2,"start":"Ask","args":["ord_7"]}` + "\n"
	timeout = claimed + `{"run":"a","block":"Charge","fail":"timeout"}` + "\n"
)

func TestLogs(t *testing.T) {
	m := loadModel(t, bankModel).Machine()
	for log, want := range map[string]string{
		"\uFEFF" + strings.ReplaceAll(claimed, "\n", "\r\n\r\n"):                                  "PASS  Bank allows all 2 steps",
		` { "t" : {"a":["}\","]}, "st\u0061rt" : "Pay", "run":1, "args":["é"], "fail":null }`:     "PASS",
		timeout + asked + `{"run":2,"block":"Charges","result":0}`:                                "PASS",
		timeout + asked + `{"run":2,"block":"Charges","result":1}`:                                "PASS",
		timeout + asked + `{"run":2,"block":"Charges","result":2}`:                                `allowed   {"run":"2","block":"Charges","args":{"o":"ord_7"},"result":0}`,
		timeout + `{"state":{"charges[ord_7]":1}}` + "\n" + `{"state":{"charges":{"ord_7":0}}}`:   "log:5: the model cannot be in this state",
		claimed + `{"run":"a","block":"Charge","state":{"charges[\"ord_7\"]":0}}`:                 "log:3: the model does not allow this",
		`{"start":"Pay","run":1,"args":["a]"],"state":{"charges[\"a]\"]":0}}`:                     "PASS",
		`{"state":{"charges[\"a]":0}}`:                                                            "no part",
		claimed + `{"run":"a","block":"Remember"}`:                                                `"block":"Charge","args":{"o":"ord_7"},"fail":"timeout","marks":["lost"]}`,
		claimed + `{"run":"a","block":"Charge","marks":["lost"]}`:                                 "log:3: the model does not allow this",
		claimed + `{"run":"a","block":"Charge","state":{"seen":[]}}`:                              `"state":{"seen":["ord_7"]}`,
		claimed + `{"run":"a","block":"Charge","args":["ord_8"]}`:                                 "log:3:",
		claimed + `{"run":"a","block":"Charge","ends":true}`:                                      `"ends":false`,
		claimed + `{"run":"a","block":"Charge","crash":"drop"}` + "\n" + started:                  "PASS",
		claimed + `{"run":"a","block":"Charge","crash":"resume"}`:                                 `"crash":"drop"`,
		claimed + `{"run":"b","block":"Charge"}`:                                                  "run b has not started, or is over",
		claimed + started:                                                                         "log:3: run a is still in flight",
		`{"action":"Refund","args":["x"]}`:                                                        "Refund is not possible here",
		"\n \n":                                                                                   "the log has no step",
		started + "{oops":                                                                         "line 2: not JSON",
		"[1]":                                                                                     "line 1: a line must be a JSON object",
		"{}":                                                                                      `line 1: a line needs "action"`,
		`{"start":"Pay","args":["x"]}`:                                                            `"run" is missing`,
		`{"start":"Pay","run":1}`:                                                                 "args.o: missing",
		`{"start":"Refund"}`:                                                                      `the model has no flow "Refund"; it has {Pay, Ask}`,
		started + `{"run":"a","block":"IsNew","reslt":false}`:                                     `line 2: unknown key "reslt"`,
		started + `{"run":"a","block":"IsNew","result":true,"result":false}`:                      "twice",
		started + `{"run":"a","block":"IsNew","result":null}`:                                     "result: got null",
		started + `{"run":"a","block":"IsNew","state":{"seen.x":1}}`:                              `no part "seen.x"`,
		started + `{"run":"a","block":"IsNew","state":{"charges[":1}}`:                            `no part "charges["`,
		`{"state":{"seen":["a","b","c"]}}`:                                                        `"c" is one Order more than the model's 2`,
		started + strings.Repeat(" ", conform.MaxLine+1):                                          "line 2: it is longer than 4.0 MiB",
		claimed + `{"run":"a","block":"Charge"}` + "\n" + `{"run":"a","block":"Remember"}` + "\n": "PASS",
	} {
		if got := replayText(m, log); !strings.Contains(got, want) {
			t.Errorf("%.300s\ngives\n%s\nwithout %s", log, got, want)
		}
	}
}

func replayText(m *machine.Machine, log string) string {
	r, err := conform.ReplayLog(m, strings.NewReader(log), []string{"t"})
	if err != nil {
		return err.Error()
	}
	return r.Text(report.Style{}, "log")
}

func TestALogThatShowsTheBugFails(t *testing.T) {
	race := claimed + strings.ReplaceAll(claimed, `"a"`, `"b"`) + `{"run":"a","block":"Charge"}` + "\n" + `{"run":"b","block":"Charge"}`
	if got := replayText(loadModel(t, bankModel, "Claims", "false").Machine(), race); !strings.Contains(got, `log:6: this breaks invariant Once for {"o":"ord_7"}`) {
		t.Error(got)
	}
	got := replayText(loadModel(t, "state { n: 0..1 }\naction Up() { n += 1 }").Machine(), strings.Repeat(`{"action":"Up"}`+"\n", 2))
	if !strings.Contains(got, "log:2: this breaks fault in Up") {
		t.Error(got)
	}
}

func TestInvariantsSeeMarksRunsAndFuncs(t *testing.T) {
	const model = "state { n: bool }\naction Wait() {}\naction A() { mark m }\naction Set() { n = true }\nblock B() {}\nflow F() { B() }\nfunc f() -> bool = n\n"
	for condition, line := range map[string]string{"!saw(m)": `{"action":"A"}`, "idle": `{"start":"F","run":1}`, "!f()": `{"action":"Set"}`} {
		got := replayText(loadModel(t, model+"invariant I: "+condition).Machine(), `{"action":"Wait"}`+"\n"+line)
		if !strings.Contains(got, "log:2: this breaks invariant I") {
			t.Errorf("%s: %s", condition, got)
		}
	}
}

func TestAPayloadMayBeLeftOut(t *testing.T) {
	m := loadModel(t, "extern block B(n: 0..1, d: data) {}\nflow F(n: 0..1, d: data) { B(n, d) }").Machine()
	log := `{"run":1,"start":"F","args":{"n":1}}` + "\n" + `{"run":1,"block":"B","args":{"n":%d}}`
	for n, want := range []string{"FAIL", "PASS"} {
		if got := replayText(m, fmt.Sprintf(log, n)); !strings.HasPrefix(got, want) {
			t.Errorf("n = %d: %s", n, got)
		}
	}
}

func TestTooManyStatesIsIncomplete(t *testing.T) {
	m := loadModel(t, "state { n: 0..99999 }\naction Any() { choose k in 0..99999; n = k }").Machine()
	if got := replayText(m, `{"action":"Any"}`); !strings.HasPrefix(got, "INCOMPLETE") {
		t.Error(got)
	}
	if got := replayText(m, `{"action":"Any","state":{"n":99999}}`); !strings.HasPrefix(got, "PASS") {
		t.Error(got)
	}
}

// randomLog writes a random path of a model that breaks none of its checks. With changes it has what each step wrote.
func randomLog(m *machine.Machine, seed uint64, steps int, changes bool) []byte {
	type run struct {
		name, transition int
		value            machine.Value
	}
	var runs []run
	var log bytes.Buffer
	random, stepper, inspector := rand.New(rand.NewPCG(seed, 0)), m.NewStepper(), m.NewStepper()
	state := slices.Clone(stepper.Init()[0])
	for n := range steps {
		outcomes := stepper.Steps(state)
		if len(outcomes) == 0 {
			break
		}
		o := outcomes[random.IntN(len(outcomes))].Clone()
		if len(o.Violations) > 0 || slices.ContainsFunc(inspector.Inspect(o.Next), func(r machine.ViolationEvent) bool { return m.CheckSites[r.Site].Cuts }) {
			continue
		}
		told, name := report.StepOf(m.Schema, state, &o), n
		if i := slices.IndexFunc(runs, func(r run) bool { return r.transition == o.Transition && r.value.Equal(o.Run) }); i >= 0 {
			name = runs[i].name
			runs = slices.Delete(runs, i, i+1)
		}
		if o.ParkedAt >= 0 {
			runs = append(runs, run{name, o.Transition, o.Parked})
		}
		line := map[string]any{"run": name, told.Kind: told.Mover, "args": told.Args}
		if told.Kind == report.StepCall {
			line = map[string]any{"run": name, "block": told.Block, "args": told.BlockArgs}
		}
		written := map[string]machine.Value{}
		for _, change := range m.Changes(state, o.Next) {
			written[change.Path] = change.To
		}
		aborted := o.LawBroken >= 0
		set := func(key string, when bool, value any) {
			if when {
				line[key] = value
			}
		}
		set("result", told.Result != nil, told.Result)
		set("fail", told.Failed != "" && !aborted, told.Failed)
		set("crash", told.Crash != "", told.Crash)
		set("aborted", aborted, true)
		set("state", changes && len(written) > 0, written)
		set("marks", changes && len(told.Marks) > 0, told.Marks)
		_ = json.NewEncoder(&log).Encode(line)
		state = o.Next
	}
	return log.Bytes()
}

func TestEveryPathOfAModelIsAllowed(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/cases/*.flow")
	total := 0
	for _, path := range paths {
		model, _ := verify.Load(verify.Source{Path: path})
		m := model.Machine()
		for seed := range uint64(20) {
			log := randomLog(m, seed, 60, seed%2 == 0)
			if len(log) == 0 {
				continue
			}
			r, err := conform.ReplayLog(m, bytes.NewReader(log), nil)
			if err != nil || r.Verdict != report.Pass {
				t.Fatalf("%s, seed %d: %v, %+v\n%s", path, seed, err, r, log)
			}
			total += r.Steps
		}
	}
	if total < 1000 {
		t.Errorf("only %d steps were replayed", total)
	}
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	log, writer := io.Pipe()
	var heaps []uint64
	go func() {
		defer writer.Close()
		for run := 1; run <= 40_000; run++ {
			fmt.Fprintf(writer, `{"run":%d,"start":"Ask","args":["x"]}`+"\n"+`{"run":%[1]d,"block":"Charges"}`+"\n", run)
			if run%20_000 == 0 {
				var stats runtime.MemStats
				runtime.GC()
				runtime.ReadMemStats(&stats)
				heaps = append(heaps, stats.HeapAlloc)
			}
		}
	}()
	r, err := conform.ReplayLog(loadModel(t, bankModel).Machine(), log, nil)
	if err != nil || r.Steps != 80_000 || heaps[1] > heaps[0]+100_000 {
		t.Error(r, err, heaps)
	}
}

func BenchmarkReplayLog(b *testing.B) {
	for name, defines := range sizes {
		b.Run(name, func(b *testing.B) {
			m := loadModel(b, bankModel, defines...).Machine()
			log, steps := randomLog(m, 1, 100_000, true), 0
			b.SetBytes(int64(len(log)))
			for b.Loop() {
				r, err := conform.ReplayLog(m, bytes.NewReader(log), nil)
				if err != nil || r.Verdict != report.Pass {
					b.Fatal(r, err)
				}
				steps += r.Steps
			}
			b.ReportMetric(float64(steps)/b.Elapsed().Seconds(), "steps/s")
		})
	}
}
