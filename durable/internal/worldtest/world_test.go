package worldtest

import (
	"fmt"

	"github.com/fgc/fgc/durable"
)

// world is what has really happened. It learns of calls and signals, and never reads the executor's state.
type world struct {
	// ledger has a number for each fact and order.
	ledger map[string]map[string]int
	// keys has each idempotency key under which a service has acted.
	keys map[string]bool
	// replies has the true reply to each call of which an attempt went through.
	replies map[callID]durable.Reply
}

// callID is the same for all attempts at a call.
type callID struct {
	run    string
	number int
}

func newWorld() *world {
	return &world{ledger: map[string]map[string]int{}, keys: map[string]bool{}, replies: map[callID]durable.Reply{}}
}

// facts is the world as it concerns one order.
type facts struct {
	*world
	order string
	// apart says that the model speaks of this order alone, so that its totals leave the others out.
	apart bool
}

func (w *world) about(m *model, order string) facts {
	return facts{world: w, order: order, apart: m.speaksOfOneOrder() || m.speaksOfOneRun()}
}

func (f facts) get(fact string) int { return f.ledger[fact][f.order] }

func (f facts) add(fact string, n int) { f.set(fact, f.get(fact)+n) }

func (f facts) set(fact string, n int) {
	if f.ledger[fact] == nil {
		f.ledger[fact] = map[string]int{}
	}
	f.ledger[fact][f.order] = n
}

func (f facts) total(fact string) (sum int) {
	if f.apart {
		return f.get(fact)
	}
	for _, n := range f.ledger[fact] {
		sum += n
	}
	return sum
}

// lacking names the fact that a call was made while another fact did not hold.
func lacking(fact string) string { return "not " + fact }

// service is what answers the calls of an extern block.
type service struct {
	// It either has an effect, or reports whether a fact holds.
	effect  func(facts)
	reports string
	// needs, if set, is a fact that ought to hold when a call is sent.
	needs                 string
	honoursKeys, timesOut bool
}

// serve takes a call that has arrived. It reports whether the call's key kept its effect from being repeated.
func (s service) serve(f facts, call *durable.Call) (reply durable.Reply, absorbed bool) {
	absorbed = s.honoursKeys && f.keys[call.Key]
	if s.reports != "" {
		reply.Output = fmt.Append(nil, f.get(s.reports) > 0)
	} else if !absorbed {
		s.effect(f)
	}
	f.keys[call.Key] = true
	f.replies[callID{call.Run, call.Number}] = reply
	return reply, absorbed
}

// action is something that people do. They send a signal about it, unless it is unobserved.
type action struct {
	name       string
	flow       flow
	unobserved bool
	effect     func(facts)
}

// invariant is one of the model's, as a statement about the world. Only calls of its flow can break it.
type invariant struct {
	text, flow string
	holds      func(facts) bool
}
