package durable

import (
	"fmt"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
)

// A timeout, say, does not show whether a call had its effect. Such a failure is taken only if the model does not
// claim to know either. Otherwise the state would say that nothing happened, and the flow might do it again.

// covers returns an error unless, for each way in which the call can succeed, one of the failures has the same effect.
func (m *matching) covers(failures, outcomes []*machine.Outcome) error {
	successes := filter(outcomes, func(o *machine.Outcome) bool {
		return o.Failed < 0 && !o.Cut && o.Crash == machine.NoCrash
	})
	fields := m.effectFields()
	for _, success := range successes {
		alike := failures
		for _, i := range fields {
			field := m.Fields[i]
			alike = filter(alike, func(o *machine.Outcome) bool { return field.In(o.Next).Equal(field.In(success.Next)) })
			if len(alike) == 0 {
				return fmt.Errorf("%s may have had its effect on %s, which the model's `fail %s` rules out",
					m.name, field.Name, m.reply.Fail)
			}
		}
	}
	return nil
}

// effectFields is the fields that stand for what a call does. If the block writes `world` fields, the others only say
// what the caller has learnt. So does data, which comes from the reply.
func (m *matching) effectFields() []int {
	fields := slices.DeleteFunc(slices.Clone(m.subject.writes), func(i int) bool { return m.Fields[i].Type.Kind == machine.Data })
	if slices.ContainsFunc(fields, m.isWorld) {
		return slices.DeleteFunc(fields, func(i int) bool { return !m.isWorld(i) })
	}
	return fields
}

// freezeFor is the cause with which a run freezes when its reply cannot be taken.
func freezeFor(reply *Reply) Freeze {
	if reply.Unsure {
		return Unknown
	}
	return InvalidReply
}
