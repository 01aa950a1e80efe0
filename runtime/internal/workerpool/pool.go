// Package workerpool runs the short parallel phases of a search.
//
// A phase lasts tens of microseconds, which is about what it costs to wake a thread. Helpers therefore spin for a
// while between phases before they sleep. The caller works too.
//
// Each member has its own stretch of a phase's tasks, the same whenever their number is, so that a task finds its
// memory in that member's cache. A member that has finished takes from the others, so a phase never waits for a
// helper that is asleep or has no core.
package workerpool

import (
	"runtime"
	"sync/atomic"
	"time"
)

// Task does one part of a phase. Members count from 0, which is the caller.
type Task func(member, task int)

const patience = 200 * time.Microsecond

// Pool is the calling goroutine and its helpers. A nil Pool is the caller alone.
type Pool struct {
	phase   atomic.Pointer[phase]
	members []member
}

type member struct {
	asleep  atomic.Bool
	wake    chan struct{}
	crowded bool // there are more members than cores, so spinning keeps another from its task
}

type phase struct {
	task     Task // nil tells the helpers to leave
	count    int64
	shares   []share
	panicked atomic.Pointer[any]
	_        [apart]byte
	done     atomic.Int64
}

// share is the tasks that one member has left.
type share struct {
	next atomic.Int64
	end  int64
	_    [apart - 16]byte
}

// apart is the size of the two cache lines that a processor fetches together.
const apart = 128

// New starts size-1 helpers. Close stops them.
func New(size int) *Pool {
	t := &Pool{members: make([]member, size)}
	for i := range t.members {
		t.members[i].wake = make(chan struct{}, 1)
		t.members[i].crowded = size > runtime.GOMAXPROCS(0)
	}
	for i := 1; i < size; i++ {
		go t.help(i)
	}
	return t
}

// Size is the number of members.
func (t *Pool) Size() int {
	if t == nil {
		return 1
	}
	return len(t.members)
}

// Run calls task for each number below count, and returns when all are done. A task's panic is raised here.
func (t *Pool) Run(count int, task Task) {
	if t == nil || count <= 1 {
		for i := range count {
			task(0, i)
		}
		return
	}
	p := &phase{task: task, count: int64(count), shares: make([]share, min(count, len(t.members)))}
	for i := range p.shares {
		p.shares[i].next.Store(int64(i * count / len(p.shares)))
		p.shares[i].end = int64((i + 1) * count / len(p.shares))
	}
	t.begin(p, count)
	t.work(p, 0)
	t.members[0].await(func() bool { return p.done.Load() == p.count })
	if value := p.panicked.Load(); value != nil {
		panic(*value)
	}
}

// Close tells the helpers to leave.
func (t *Pool) Close() {
	if t != nil {
		t.begin(&phase{}, len(t.members))
	}
}

func (t *Pool) begin(p *phase, wanted int) {
	t.phase.Store(p)
	for i := 1; i < min(wanted, len(t.members)); i++ {
		t.members[i].rouse()
	}
}

func (t *Pool) help(member int) {
	var last *phase
	for {
		t.members[member].await(func() bool { return t.phase.Load() != last })
		last = t.phase.Load()
		if last.task == nil {
			return
		}
		t.work(last, member)
	}
}

func (t *Pool) work(p *phase, member int) {
	if member >= len(p.shares) {
		return
	}
	var done int64
	for i := range p.shares {
		share := &p.shares[(member+i)%len(p.shares)]
		for task := share.next.Add(1) - 1; task < share.end; task = share.next.Add(1) - 1 {
			p.do(member, int(task))
			done++
		}
	}
	if done > 0 && p.done.Add(done) == p.count {
		t.members[0].rouse()
	}
}

func (p *phase) do(member, task int) {
	defer func() {
		if value := recover(); value != nil {
			kept := value // Only a panic allocates.
			p.panicked.CompareAndSwap(nil, &kept)
		}
	}()
	p.task(member, task)
}

func (m *member) rouse() {
	if m.asleep.Load() {
		select {
		case m.wake <- struct{}{}:
		default:
		}
	}
}

func (m *member) await(ready func() bool) {
	var since time.Time
	for spins := 1; !ready(); spins++ {
		switch {
		case spins%1024 != 0:
		case since.IsZero():
			since = time.Now()
		case time.Since(since) < patience:
			if m.crowded {
				runtime.Gosched()
			}
		default:
			// Whoever makes it ready after this store sees the store, and whoever did so before is seen.
			m.asleep.Store(true)
			if !ready() {
				<-m.wake
			}
			m.asleep.Store(false)
			since = time.Time{}
		}
	}
}
