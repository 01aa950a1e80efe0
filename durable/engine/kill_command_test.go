package engine_test

// These tests kill a process whose commands have children. Each process of a call writes to a ledger, which so shows
// what ran, how often, and beside what.

import (
	"bufio"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/durable/steps"
)

var (
	wantedKills = flag.Int("kills", 36, "how often TestKillCommands kills")
	killSeed    = flag.Uint64("kill-seed", 1, "the seed of TestKillCommands")
)

const commandsPerRun = 2

const commandModel = `model Commands
id Order = 1
state { done: 0..2, applied: set[1..2] world }
extern block Effect(o: Order, n: 1..2) via command(args: ["sh", "effect.sh", "{{ o }}", "{{ n }}"]) { applied.add(n) }
block Count(n: 1..2) { done = n }
flow Work(o: Order) key o limit 1 on crash resume { for n in 1..2 { Effect(o, n); Count(n) } }
invariant Counted: done <= len(applied)
`

// effectScript leaves its effect to a child: one that it waits for, one that is double-forked, or one in a session of
// its own. A line of the ledger has what happened, the step, the key, and a process id that tells attempts apart.
const effectScript = `line="$2 $FGC_IDEMPOTENCY_KEY $$"
echo "begin $line" >> "$1"
effect="sleep 0.005; echo effect $line >> $1"
case "$1-$2" in
*[0369]-1|*[147]-2) (eval "$effect"); : ;;
*[147]-1|*[258]-2) ( (eval "$effect") >&- 2>&- & ) ;;
*) setsid sh -c "$effect" >&- 2>&- & ;;
esac
`

func commandOptions() engine.Options {
	return engine.Options{Handlers: steps.Registry(steps.Options{}), Relaxed: true}
}

// workWithoutEnd takes up its first order if an earlier process has left it, and then starts one after another.
func (j job) workWithoutEnd() {
	m := j.model()
	e := must(engine.Open(filepath.Join(j.Dir, ".fgc"), commandOptions()))
	fmt.Println("ready")
	for i := j.First; ; i++ {
		request := work(fmt.Sprint(j.Lane, i))
		request.Accepted = func(id string) { fmt.Println(i, id) }
		must(e.Start(background, m, request))
	}
}

// lane is a store in which one process after another is killed, and the engine that takes up what they leave.
type lane struct {
	*testing.T
	*engine.Engine
	job
	model *compile.Model
	// accepted has the run that a process was told each order has.
	accepted map[int]string
	// pace is about how long a run takes at present.
	pace time.Duration
}

func newLane(t *testing.T, script string, crashes int) *lane {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux can kill a child that has left its session")
	}
	dir := t.TempDir()
	load(dir, "effects.flow", commandModel)
	must(0, os.WriteFile(filepath.Join(dir, "effect.sh"), []byte(script), 0o600))
	j := job{Dir: dir, Crashes: crashes, Lane: "o"}
	return &lane{T: t, Engine: open(t, dir, commandOptions()), job: j, model: j.model(), accepted: map[int]string{}}
}

func (l *lane) ledgerPath(order int) string { return filepath.Join(l.Dir, fmt.Sprint(l.Lane, order)) }

func (l *lane) ledger(order int) string {
	text, _ := os.ReadFile(l.ledgerPath(order)) // There is none before the first call.
	return string(text)
}

// live runs a process until end has returned, and gives the last order that it began.
func (l *lane) live(end func(*os.Process)) (last int) {
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(os.Environ(), "FGC_TEST_JOB="+string(must(json.Marshal(l.job))))
	var stderr strings.Builder
	cmd.Stderr = &stderr
	lines := bufio.NewScanner(must(cmd.StdoutPipe()))
	must(0, cmd.Start())
	if lines.Scan() {
		end(cmd.Process)
	}
	last = l.First
	for lines.Scan() {
		var id string
		must(fmt.Sscan(lines.Text(), &last, &id))
		if earlier := l.accepted[last]; earlier != "" && earlier != id {
			l.Errorf("order %d has the runs %s and %s", last, earlier, id)
		}
		l.accepted[last] = id
	}
	_ = cmd.Wait() // Being killed is an error.
	if strings.Contains(stderr.String(), "panic: ") {
		l.Error(stderr.String())
	}
	return last
}

// finish brings an order's run to its end. If it is frozen, it answers from the ledger, as an operator would.
func (l *lane) finish(order int) {
	outcome := must(l.Start(background, l.model, work(fmt.Sprint(l.Lane, order))))
	if outcome.Status == durable.Frozen {
		answer := engine.Answer{Call: outcome.Call, Retry: true}
		step := strings.TrimPrefix(outcome.Key, outcome.ID+"-")
		file := must(os.OpenFile(l.ledgerPath(order), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600))
		must(fmt.Fprintln(file, "asked", step, outcome.Key, "operator"))
		must(0, file.Close())
		if strings.Contains(l.ledger(order), "effect "+step) {
			answer = engine.Answer{Call: outcome.Call, Reply: &durable.Reply{}}
		}
		outcome = must(l.Resume(background, outcome.ID, answer))
	}
	if id := l.accepted[order]; id != "" && id != outcome.ID {
		l.Errorf("the run %s of order %d was lost", id, order)
	}
	l.accepted[order] = outcome.ID
	if outcome.Status != durable.Completed || string(outcome.State["done"]) != "2" || outcome.OffModel {
		l.Errorf("order %d: got %+v", order, outcome)
	}
}

// killOnce kills a process at a random moment. What it leaves is taken up at once, here or by the next process.
func (l *lane) killOnce(random *rand.Rand) {
	signals := []os.Signal{os.Kill, os.Kill, os.Kill, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGQUIT}
	signal := signals[random.IntN(len(signals))]
	share := random.Float64()
	last := l.live(func(process *os.Process) {
		time.Sleep(time.Duration(share * float64(l.pace)))
		must(0, process.Signal(signal))
		// A signal is lost on a process that has inherited it as ignored.
		time.AfterFunc(time.Second, func() { _ = process.Kill() })
	})
	if random.IntN(2) == 0 {
		l.finish(last)
		last++
	}
	for ; l.First < last; l.First++ {
		l.finish(l.First)
	}
}

// measurePace times a run that nothing disturbs.
func (l *lane) measurePace() {
	l.finish(l.First)
	began := time.Now()
	l.finish(l.First + 1)
	l.pace = time.Since(began)
	l.First += 2
}

// tally counts what the ledgers show.
type tally struct{ cutShort, asked, repeated atomic.Int64 }

// audit wants every effect, in order and under its key, no more repeats than the check allowed, and no line of an
// attempt after one of a later attempt or of the operator.
func (l *lane) audit(order int, counts *tally) {
	var effects []string
	current := ""
	for line := range strings.Lines(l.ledger(order)) {
		var what, step, key, attempt string
		must(fmt.Sscan(line, &what, &step, &key, &attempt))
		switch {
		case key != l.accepted[order]+"-"+step:
			l.Errorf("order %d has a call with the key %s", order, key)
		case what == "begin":
			counts.cutShort.Add(1)
			current = attempt
		case what == "asked":
			counts.asked.Add(1)
			current = attempt
		case attempt != current:
			l.Errorf("order %d has an overlap:\n%s", order, l.ledger(order))
		default:
			counts.cutShort.Add(-1)
			effects = append(effects, step)
		}
	}
	repeats := len(effects) - commandsPerRun
	counts.repeated.Add(int64(repeats))
	if !slices.Equal(slices.Compact(effects), []string{"1", "2"}) || repeats > l.Crashes {
		l.Errorf("order %d, with crashes %d, has this ledger:\n%s", order, l.Crashes, l.ledger(order))
	}
}

func TestKillCommands(t *testing.T) {
	const lanes, killsPerPace = 6, 50
	var counts tally
	var all sync.WaitGroup
	for i := range lanes {
		l := newLane(t, effectScript, i%3)
		random := rand.New(rand.NewPCG(*killSeed, uint64(i)))
		all.Go(func() {
			for kill := 0; kill*lanes+i < *wantedKills && !t.Failed(); kill++ {
				if kill%killsPerPace == 0 {
					l.measurePace()
				}
				l.killOnce(random)
			}
			l.finish(l.First)
			verifies(t, l.Engine)
			for order := range l.First + 1 {
				l.audit(order, &counts)
			}
		})
	}
	all.Wait()
	t.Logf("%d kills: %d commands cut short, %d questions to the operator, %d effects repeated as checked",
		*wantedKills, counts.cutShort.Load(), counts.asked.Load(), counts.repeated.Load())
	if counts.cutShort.Load()+counts.asked.Load()+counts.repeated.Load() == 0 {
		t.Error("no kill came during a call")
	}
}

func TestACallOutlivesItsDriverAndItsSupervisor(t *testing.T) {
	// The first attempt's child kills the supervisor, and goes on until it is told to stop.
	const script = `line="$2 $FGC_IDEMPOTENCY_KEY $$"
echo "begin $line" >> "$1"
[ -e orphaned ] && { echo "effect $line" >> "$1"; exit; }
setsid sh -c "kill -9 $PPID; : > orphaned
  for i in \$(seq 3000); do [ -e stop ] || sleep 0.01; done; echo effect $line >> $1"
`
	l := newLane(t, script, 0)
	l.live(func(process *os.Process) {
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			if _, err := os.Stat(filepath.Join(l.Dir, "orphaned")); err == nil {
				break
			}
		}
		must(0, process.Kill())
	})
	for _, answer := range []engine.Answer{{}, {Retry: true}} {
		ctx, cancel := context.WithTimeout(background, 100*time.Millisecond)
		_, _ = l.Resume(ctx, l.accepted[0], answer) // It can only wait, and run out of time.
		cancel()
		if run := must(l.Runs(engine.Filter{}))[0]; run.Status != engine.Interrupted {
			t.Errorf("while its child runs, the run is %s", run.Status)
		}
	}
	must(0, os.WriteFile(filepath.Join(l.Dir, "stop"), nil, 0o600))
	l.finish(0)
	l.audit(0, &tally{})
}
