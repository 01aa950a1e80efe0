package worldtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
)

// trial executes one model against one world. Each command is a goroutine that stands for a process, and each call
// waits for the trial to let it arrive or return. The trial makes one move at a time, and waits in a synctest bubble
// until all else is blocked, so a seed decides the whole interleaving.
type trial struct {
	*testing.T
	dice
	*world
	climate
	tally  tally
	dir    string
	engine *engine.Engine
	// versions has each edit of the file that has not been undone. The last is the file as it is.
	versions  []version
	processes []*process
	// sent has every request, signal and answer, in a form in which it can be delivered again.
	sent []func()
	// hot is the order that most moves are about, so that they meet.
	hot      string
	inFlight []*call
	// lostWith has the calls that were killed after they had been sent with what they need.
	lostWith map[callID]bool
	// troubles counts the calls that have gone wrong since the operator last found nothing to do.
	troubles int
	story    []string

	// mutex guards what processes add to.
	mutex      sync.Mutex
	runs       []*run
	dispatched []*call
}

type version struct {
	*model
	compiled *compile.Model
}

// run is a start that was accepted. It is judged by the file as it was then.
type run struct {
	*model
	id, order, flow string
	number          int
	// answerAgain delivers the latest answer about the run once more.
	answerAgain func()
}

type process struct {
	kill  context.CancelFunc
	ended bool
	err   error
}

type processKey struct{}

// call is an attempt that a handler is making.
type call struct {
	*durable.Call
	service
	run *run
	ctx context.Context
	// lacks says that what the service needs did not hold when the call was sent.
	lacks bool
	// reply is set once the call has arrived.
	reply  *durable.Reply
	result chan result
}

type result struct {
	reply durable.Reply
	err   error
}

func (t *trial) file() version { return t.versions[len(t.versions)-1] }

func (t *trial) note(format string, args ...any) {
	t.story = append(t.story, fmt.Sprintf(format, args...))
}

func (t *trial) failf(format string, args ...any) {
	t.Fatalf("%s\n\n%s", fmt.Sprintf(format, args...), strings.Join(t.story, "\n"))
}

// save writes the file. It starts a run of it, and reports whether fgc accepts the model.
func (t *trial) save(d design) bool {
	m := d.build()
	t.note("the file is:\n%s", m.text)
	read := func(string) ([]byte, error) { return []byte(m.text), nil }
	compiled, err := compile.Read(filepath.Join(t.dir, "shop.flow"), compile.Settings{}, read)
	if err != nil {
		t.failf("the model does not compile: %v", err)
	}
	t.versions = append(t.versions, version{m, compiled})
	return !t.refusesFile(t.start())
}

// refusesFile reports whether a command's error is about the model itself, and counts it.
func (t *trial) refusesFile(err error) bool {
	if bad, is := errors.AsType[*compile.BadModel](err); is {
		t.tally["refused: "+string(bad.Diagnostics[0].Code)]++
		return true
	}
	if failed, is := errors.AsType[*compile.NotPassed](err); is && !failed.Carried {
		t.tally["refused: fails its check"]++
		return true
	}
	return false
}

func (t *trial) open() {
	handlers := bind.Registry{}
	for _, block := range externBlocks {
		handlers.Handle(block, t.handle)
	}
	var err error
	options := engine.Options{Handlers: handlers, Relaxed: true, Committed: t.countEntries}
	t.engine, err = engine.Open(filepath.Join(t.dir, ".fgc"), options)
	if err != nil {
		t.Fatal(err)
	}
}

// close kills every process, and closes the store.
func (t *trial) close() {
	for _, p := range t.processes {
		p.kill()
	}
	synctest.Wait()
	if err := t.engine.Close(); err != nil {
		t.Error(err)
	}
}

// countEntries serves the floors alone. No invariant is judged by the log.
func (t *trial) countEntries(_ string, entries []durable.Entry) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, entry := range entries {
		t.tally["log: "+string(entry.Kind)]++
	}
}

// spawn runs a command until it ends or blocks. It returns the error of one that has ended.
func (t *trial) spawn(what string, command func(context.Context) error) error {
	ctx, kill := context.WithCancel(context.Background())
	p := &process{kill: kill}
	t.processes = append(t.processes, p)
	go func() {
		p.err = command(context.WithValue(ctx, processKey{}, p))
		p.ended = true
	}()
	synctest.Wait()
	if p.err != nil {
		what += ": " + p.err.Error()
	}
	t.note("%s", what)
	return p.err
}

func (t *trial) handle(ctx context.Context, made *durable.Call) (durable.Reply, error) {
	c := &call{Call: made, ctx: ctx, result: make(chan result, 1)}
	t.mutex.Lock()
	t.dispatched = append(t.dispatched, c)
	t.mutex.Unlock()
	select {
	case r := <-c.result:
		return r.reply, r.err
	case <-ctx.Done():
		return durable.Reply{}, ctx.Err()
	}
}

func (t *trial) runWith(id string) *run {
	if i := slices.IndexFunc(t.runs, func(r *run) bool { return r.id == id }); i >= 0 {
		return t.runs[i]
	}
	return nil
}

// pause lets the processes that wait look at the store. It is no round number, so that no two wake at the same time.
const pause = 10*time.Millisecond + time.Nanosecond

// settle lets the processes do all that they can, and takes note of the calls that were killed or sent.
func (t *trial) settle() {
	synctest.Wait()
	time.Sleep(pause)
	synctest.Wait()
	t.processes = slices.DeleteFunc(t.processes, func(p *process) bool { return p.ended })
	t.inFlight = slices.DeleteFunc(t.inFlight, t.wasKilled)
	for _, c := range t.dispatched {
		c.run = t.runWith(c.Run)
	}
	slices.SortFunc(t.dispatched, func(a, b *call) int { return cmp.Compare(a.run.number, b.run.number) })
	for _, c := range t.dispatched {
		t.send(c)
	}
	t.dispatched = nil
}

func (t *trial) wasKilled(c *call) bool {
	if c.ctx.Err() == nil {
		return false
	}
	t.note("%s is killed", c)
	t.tally["calls killed"]++
	t.troubles++
	if !c.lacks && c.run.crashes > 0 {
		t.lostWith[callID{c.Run, c.Number}] = true
	}
	return true
}

// send judges a call by the signals that came before it. A call is atomic, so a signal that comes while it is in flight
// counts as later. That lasts through a crash after which the call may be repeated.
func (t *trial) send(c *call) {
	c.service = c.run.services[c.Block]
	c.lacks = c.needs != "" && t.factsOf(c).get(c.needs) == 0 && !t.lostWith[callID{c.Run, c.Number}]
	t.inFlight = append(t.inFlight, c)
	t.note("%s is sent", c)
}

// factsOf goes by the order that the call names, whatever its run was started for.
func (t *trial) factsOf(c *call) facts {
	order := c.run.order
	if named, has := c.Args["o"]; has {
		order = strings.Trim(string(named), `"`)
	}
	return t.about(c.run.model, order)
}

// arrive lets a call have its effect, and evaluates the invariants on the world.
func (t *trial) arrive(c *call) {
	f := t.factsOf(c)
	reply, absorbed := c.serve(f, c.Call)
	c.reply = &reply
	if c.lacks {
		f.add(lacking(c.needs), 1)
	}
	t.note("%s arrives", c)
	t.tally["calls of "+c.Block]++
	if absorbed {
		t.tally["repeats that a key absorbed"]++
	}
	for _, inv := range c.run.invariants {
		if inv.flow == c.Flow && !inv.holds(f) {
			t.failf("%s `%s`: %v", violation, inv.text, t.ledger)
		}
	}
}

// violation opens the message of a broken invariant, which tells it from any other failure of the test.
const violation = "the world breaks"

func (c *call) String() string {
	return fmt.Sprintf("call %d.%d of run %d, %s(%s),", c.Number, c.Attempt, c.run.number, c.Block, c.run.order)
}
