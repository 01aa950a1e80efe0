package durable

import (
	"encoding/json"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// maxReplies bounds a list of replies, which a `choose` over a wide range would make very long.
const maxReplies = 64

// Replies lists what could be reported for a run's pending call, with {} for any data. A dry run plays these.
func (p *Program) Replies(in *Instance, id string) []Reply {
	t := p.newTurn(in, &Event{})
	defer t.release()
	run := t.in.Run(id)
	if run == nil || !run.pending() || run.Intent().unsent() {
		return nil
	}
	outcomes := t.advances(t.candidates(), run)
	sound, _ := t.sound(withoutCrash(outcomes))
	return t.replies(p.subjectOf(run), sound)
}

// replies has a reply for each of a step's outcomes, without those that would read the same.
func (t *turn) replies(s subject, outcomes []*machine.Outcome) (replies []Reply) {
	// Data that the step makes up has no payload yet, so it gets a placeholder in a copy of the instance.
	placeholders := codec{Instance: t.in.clone()}
	format := func(v machine.Value) json.RawMessage {
		_, handles := shape(v)
		for _, handle := range handles {
			if handle > t.in.Handles {
				placeholders.Payloads[handle] = NewPayload(json.RawMessage("{}"))
			}
		}
		return v.AppendJSON(nil, placeholders)
	}
	listed := map[string]bool{}
	for _, o := range outcomes {
		reply := Reply{Fail: t.failure(o), Data: map[string]json.RawMessage{}}
		reply.Mark, _ = t.decidingMark(outcomes, o)
		if o.Result.Type != nil {
			reply.Output = format(o.Result)
		}
		for _, i := range s.writes {
			field := t.Fields[i]
			switch unfilled := len(t.unfilled(o, i)); {
			case t.isWorld(i) || unfilled == 0:
			case unfilled == 1:
				reply.Data[field.Name] = json.RawMessage("{}")
			default:
				reply.Data[field.Name] = format(field.In(o.Next))
			}
		}
		if text := reply.String(); !listed[text] {
			listed[text] = true
			replies = append(replies, reply)
		}
		if len(replies) == maxReplies {
			break
		}
	}
	return replies
}

// decidingMark is the mark that a reply must have to stand for one of a step's outcomes, and is empty if it needs none.
func (p *Program) decidingMark(outcomes []*machine.Outcome, o *machine.Outcome) (mark string, found bool) {
	for _, mark := range append([]string{""}, p.blockMarks(o)...) {
		fitting := filter(outcomes, func(other *machine.Outcome) bool {
			return other.Failed == o.Failed && other.Result.Equal(o.Result) && p.fitsMark(other, mark)
		})
		decided := p.decide(fitting, mark)
		if len(decided) > 0 && p.tracked.Agree(decided[0].Next, o.Next) {
			return mark, true
		}
	}
	return "", false
}

// formatReplies says, for an error, which replies would have been taken.
func (t *turn) formatReplies(s subject, outcomes []*machine.Outcome) string {
	const most = 6
	var texts []string
	for _, reply := range t.replies(s, outcomes) {
		texts = append(texts, reply.String())
	}
	if len(texts) == 0 {
		return "it is not possible"
	}
	if len(texts) > most {
		texts = append(texts[:most], "…")
	}
	return "want " + strings.Join(texts, ", or ")
}

// String says what a reply reports, without its data.
func (r *Reply) String() string {
	var parts []string
	if r.Fail != "" {
		parts = append(parts, "the failure "+r.Fail)
	} else if len(r.Output) > 0 {
		parts = append(parts, "the output "+machine.Shorten(string(r.Output), 60))
	}
	if r.Mark != "" {
		parts = append(parts, "the mark "+r.Mark)
	}
	if len(parts) == 0 {
		return "a success with no mark"
	}
	return strings.Join(parts, " with ")
}
