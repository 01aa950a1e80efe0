package engine_test

// These tests run the test binary again as a process that executes flows against a server which counts their effects,
// and kill it. The parent then takes the runs up, as `fgc runs resume` would, and audits what the server saw.

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/steps"
)

const callsPerRun = 4

const effects = `model Effects
id Order = 1
state { done: 0..4, last: data, applied: set[1..4] world }
extern block Effect(o: Order, n: 1..4) writes last, applied via http_get(url: "%s/{{ o }}/{{ n }}") { applied.add(n); last = any }
block Count(n: 1..4) { done = n }
flow Work(o: Order) key o limit 1 on crash resume { for n in 1..4 { Effect(o, n); Count(n) } }
invariant Counted: done <= len(applied)
`

// job is what a child does.
type job struct {
	Dir     string
	Crashes int
	Orders  []string
	// DieAt is the boundary at which it kills itself: they lie after each commit, and between an effect and its commit.
	DieAt int32
	// FileLimit, if set, is the size at which its disk is full.
	FileLimit uint64
	// Lane, if set, makes it run commands until it is killed. Its orders are Lane and the numbers from First on.
	Lane  string
	First int
}

func TestMain(m *testing.M) {
	var j job
	if json.Unmarshal([]byte(os.Getenv("FGC_TEST_JOB")), &j) != nil {
		os.Exit(m.Run())
	}
	if j.Lane != "" {
		j.workWithoutEnd()
	}
	j.work()
}

func (j job) model() *compile.Model {
	return must(compile.Load(filepath.Join(j.Dir, "effects.flow"), compile.Settings{Crashes: &j.Crashes}))
}

func work(o string) engine.Request {
	return engine.Request{Key: o, Input: fmt.Appendf(nil, `{"o": %q}`, o)}
}

func (j job) work() {
	var passed atomic.Int32
	boundary := func() {
		if passed.Add(1) == j.DieAt {
			must(0, must(os.FindProcess(os.Getpid())).Kill())
			select {}
		}
	}
	options := engine.Options{Handlers: bind.Registry{}, Committed: func(string, []durable.Entry) { boundary() }}
	options.Handlers["http_get"] = func(b bind.Binding) (durable.Handler, diag.List) {
		get, problems := steps.Registry(steps.Options{})["http_get"](b)
		return func(ctx context.Context, call *durable.Call) (durable.Reply, error) {
			defer boundary()
			return get(ctx, call)
		}, problems
	}
	m, e := j.model(), must(engine.Open(filepath.Join(j.Dir, ".fgc"), options))
	limitFiles(j.FileLimit)
	fmt.Println("ready")
	var all sync.WaitGroup
	for _, o := range j.Orders {
		all.Go(func() {
			request := work(o)
			request.Accepted = func(id string) { fmt.Println("accepted", o, id) }
			if _, err := e.Start(background, m, request); err != nil {
				fmt.Printf("error %q\n", err)
			}
		})
	}
	all.Wait()
	fmt.Println("finished")
}

// spawn runs a job, and kills it if it lasts longer than a time from when it is ready. It returns what that printed.
func (j job) spawn(t *testing.T, lifetime time.Duration) (output string, took time.Duration) {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), "FGC_TEST_JOB="+string(must(json.Marshal(j)))), t.Output()
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	if must(0, cmd.Start()); !lines.Scan() {
		t.Fatal("the child did not start")
	}
	ready := time.Now()
	defer time.AfterFunc(lifetime, func() { _ = cmd.Process.Kill() }).Stop()
	for lines.Scan() {
		output, took = output+lines.Text()+"\n", time.Since(ready)
	}
	_ = cmd.Wait() // being killed is an error
	return output, took
}

// trial is a store, its server, and the engine that takes up what children leave.
type trial struct {
	*testing.T
	*engine.Engine
	dir              string
	server           *effectServer
	frozen, repeated int
}

func newTrial(t *testing.T) *trial {
	tr := &trial{T: t, dir: t.TempDir(), server: newEffectServer(t)}
	load(tr.dir, "effects.flow", fmt.Sprintf(effects, tr.server.URL))
	tr.Engine = open(t, tr.dir, engine.Options{Handlers: steps.Registry(steps.Options{}), Relaxed: true})
	return tr
}

// finish brings a job's runs to their end, telling a frozen one what the server saw, and audits them.
func (tr *trial) finish(j job, output string) {
	tr.server.quiet()
	must(tr.Recover(background))
	m := j.model()
	for _, o := range j.Orders {
		outcome := must(tr.Start(background, m, work(o)))
		if strings.Contains(output, "accepted "+o+" ") && !strings.Contains(output, outcome.ID) {
			tr.Errorf("the run of %s was lost", o)
		}
		if outcome.Status == durable.Frozen {
			answer := engine.Answer{Retry: true}
			if tr.frozen++; tr.server.saw(o, outcome.Key) {
				answer = engine.Answer{Reply: &durable.Reply{Output: []byte("{}")}}
			}
			answer.Call = outcome.Call
			outcome = must(tr.Resume(background, outcome.ID, answer))
		}
		if outcome.Status != durable.Completed || string(outcome.State["done"]) != "4" || outcome.OffModel {
			tr.Fatalf("%s: got %+v", o, outcome)
		}
		repeats, err := tr.server.audit(o, outcome.ID)
		if tr.repeated += repeats; err != nil || repeats > j.Crashes {
			tr.Errorf("%s: %d repeats where the check allowed %d; %v", o, repeats, j.Crashes, err)
		}
	}
}

func TestKillAtEveryBoundary(t *testing.T) {
	for crashes, want := range []string{"8 frozen, 0 repeated", "0 frozen, 4 repeated"} {
		tr := newTrial(t)
		j := job{Dir: tr.dir, Crashes: crashes}
		for output := ""; !strings.Contains(output, "finished"); {
			j.DieAt++
			j.Orders = []string{fmt.Sprint("o", j.DieAt)}
			output, _ = j.spawn(t, time.Minute)
			tr.finish(j, output)
		}
		if got := fmt.Sprintf("%d frozen, %d repeated", tr.frozen, tr.repeated); got != want || j.DieAt-1 != 2*callsPerRun+1 {
			t.Errorf("crashes %d: %s over %d boundaries, want %s", crashes, got, j.DieAt-1, want)
		}
		verifies(t, tr.Engine)
	}
}

func TestKillAtRandom(t *testing.T) {
	wanted := 200
	if testing.Short() {
		wanted = 20
	}
	tr, random := newTrial(t), rand.New(rand.NewPCG(1, 2))
	// A kill comes within the time that the last child which was too quick for one took. The first is such a child.
	span, kills := time.Hour, 0
	for round := 0; kills < wanted || tr.frozen+tr.repeated == 0 && kills < 10*wanted; round++ {
		j := job{Dir: tr.dir, Crashes: round % 3}
		for i := range 3 {
			j.Orders = append(j.Orders, fmt.Sprint("o", round, "-", i))
		}
		// Later children take up the runs of earlier ones, so that recovery is killed too.
		all := ""
		for life := 0; life < 4 && !strings.Contains(all, "finished"); life++ {
			output, took := j.spawn(t, time.Duration(random.Int64N(int64(span))))
			if all += output; !strings.Contains(output, "finished") {
				kills, span = kills+1, span+span/20
			} else if life == 0 {
				span = took
			}
		}
		if strings.Contains(all, "error") {
			t.Fatal(all)
		}
		tr.finish(j, all)
	}
	verifies(t, tr.Engine)
	if t.Logf("%d kills: %d runs frozen, %d calls repeated", kills, tr.frozen, tr.repeated); tr.frozen+tr.repeated == 0 {
		t.Error("no kill came during a call")
	}
}
