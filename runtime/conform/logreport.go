package conform

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

const mostAllowed = 100

func (r *replay) describeViolation(violation machine.ViolationEvent) string {
	site := r.CheckSites[violation.Site]
	f := report.Finding{Kind: site.Kind, Name: site.Name, Message: site.Message}
	if site.HasDetail {
		f.Message = strings.ReplaceAll(f.Message, machine.Detail, strconv.FormatInt(violation.Detail, 10))
	}
	if site.Property >= 0 {
		f.Condition = r.Properties[site.Property].Text
		if violation.Args.Type != nil && len(violation.Args.Type.Fields) > 0 {
			f.Instance = " for " + string(violation.Args.AppendJSON(nil, &r.parser.values))
		}
	}
	return f.Title()
}

func (r *replay) refuseState(e *entry) {
	r.stop(report.Fail, "the model cannot be in this state")
	for _, x := range r.all {
		r.allow("{" + r.stateMember(e, r.state(x)) + "}")
	}
}

func (r *replay) refuseStep(e *entry) {
	if r.finding != "" {
		r.stop(report.Fail, "this breaks "+r.finding)
		return
	}
	r.stop(report.Fail, "the model does not allow this")
	r.listStep(e)
	if len(r.Allowed) > 0 {
		return
	}
	switch {
	case e.block < 0:
		r.Reason = r.Transitions[e.transition].Name +
			" is not possible here with these arguments: see its guard, limit and concurrency"
	case r.step.run == 0:
		r.Reason = fmt.Sprintf("run %s has not started, or is over", e.run)
	default:
		r.Reason = fmt.Sprintf("run %s must wait", e.run)
	}
	names := map[int]string{}
	for name, number := range r.runs {
		names[number] = name
	}
	for _, x := range r.all {
		for _, o := range r.Stepper.Steps(r.state(x)) {
			name := "..."
			if number, ok := r.runOf(x, &o); ok {
				name = names[number]
			}
			r.allow(r.lineOf(&entry{}, name, &o))
		}
		if len(r.Allowed) == mostAllowed {
			break
		}
	}
}

func (r *replay) listRun(e *entry, run int) {
	r.consider(step{run: run})
	r.listStep(e)
}

func (r *replay) listStep(e *entry) {
	for i := range r.all {
		for _, o := range r.outcomesIn(i) {
			r.allow(r.lineOf(e, string(e.run), &o))
		}
	}
}

func (r *replay) allow(line string) {
	if line != "" && len(r.Allowed) < mostAllowed {
		r.Allowed = appendNew(r.Allowed, line)
	}
}

// lineOf formats an outcome as a line of the log, in as much detail as another line has.
func (r *replay) lineOf(like *entry, run string, o *machine.Outcome) string {
	if len(o.Violations) > 0 || o.Crash != machine.NoCrash && like.crash == machine.NoCrash {
		return ""
	}
	var members []string
	add := func(key int, when bool, value any) {
		if v, ok := value.(machine.Value); ok && when {
			value = json.RawMessage(v.AppendJSON(nil, &r.parser.values))
		}
		if when {
			text, _ := json.Marshal(value) // plain data always encodes
			members = append(members, `"`+keys[key]+`":`+string(text))
		}
	}
	transition := r.Transitions[o.Transition]
	args := o.Args
	a := r.answerOf(o)
	add(keyRun, transition.Runs >= 0, run)
	add(keyAction, !transition.Flow, transition.Name)
	add(keyStart, r.isStart(o), transition.Name)
	if o.PC >= 0 {
		add(keyBlock, true, r.nameOf(o.Transition, o.PC))
		args = o.CallArgs
	}
	add(keyArgs, len(args.Type.Fields) > 0, args)
	add(keyResult, a.result.Type != nil, a.result)
	var marks []string
	for _, mark := range o.Marks {
		if mark == a.failed {
			add(keyFail, true, r.Marks[mark].Name)
		} else {
			marks = append(marks, r.Marks[mark].Name)
		}
	}
	add(keyMarks, len(marks) > 0, marks)
	add(keyCrash, o.Crash != machine.NoCrash, o.Crash.String())
	add(keyAborted, a.aborted, true)
	add(keyEnds, like.ends || like.goes, o.ParkedAt < 0)
	if len(like.state) > 0 {
		members = append(members, r.stateMember(like, o.Next))
	}
	return "{" + strings.Join(members, ",") + "}"
}

func (r *replay) stateMember(like *entry, state []uint64) string {
	var parts []string
	for _, part := range like.state {
		name, _ := json.Marshal(part.Name)
		parts = append(parts, string(part.In(state).AppendJSON(append(name, ':'), &r.parser.values)))
	}
	return `"state":{` + strings.Join(parts, ",") + "}"
}

// Text formats the result for the log with a name.
func (r *LogReport) Text(s report.Style, log string) string {
	if r.Verdict == report.Pass {
		return fmt.Sprintf("%s  %s allows all %s of %s\n",
			s.Paint(report.Green, "PASS"), r.Model, report.Count(r.Steps, "step"), report.Harmless(log)) + r.Bounds.Text()
	}
	head := s.Paint(report.Red, "FAIL")
	if r.Verdict == report.Incomplete {
		head = s.Paint(report.Yellow, "INCOMPLETE")
	}
	head += "  " + s.Paint(report.Bold, fmt.Sprintf("%s:%d: %s", log, r.Line, r.Reason)) + "\n"
	rows := listed("observed", []string{fmt.Sprintf("%.2000s", r.Observed)})
	rows = append(rows, listed("allowed", r.Allowed)...)
	return report.Paragraphs(head, s.Table("  ", rows), r.Bounds.Text())
}
