package conform

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// MaxLine is the most bytes in a line of a log.
const MaxLine = 4 << 20

// LogReport is the result of replaying a log.
type LogReport struct {
	Schema  int            `json:"schema"`
	Model   string         `json:"model"`
	Hash    string         `json:"hash"`
	Verdict report.Verdict `json:"verdict"`
	Bounds  report.Bounds  `json:"bounds"`
	// Steps counts those that the model allows.
	Steps int `json:"steps"`
	// Line is the number of the line at which the replay stopped, Observed its text, and Reason the cause.
	Line     int    `json:"line,omitempty"`
	Observed string `json:"observed,omitempty"`
	Reason   string `json:"reason,omitempty"`
	// Allowed has some of the lines that could have stood there.
	Allowed []string `json:"allowed,omitempty"`
}

// LineError is a line that cannot be read.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// replay is the checking of one log.
type replay struct {
	*candidates
	parser lineParser
	*LogReport
	// runs numbers the runs that may be in flight.
	runs map[string]int
	// started counts the runs so far, and pruneAt is the size of runs at which those that are over are removed.
	started, pruneAt int
	// finding is a check that the last line would break, in a candidate that was dropped for that.
	finding    string
	invariants invariants
}

// ReplayLog checks a JSON Lines log against a model, up to the first line that the model does not allow or that
// breaks one of its checks. Lines may have the ignored keys besides those of the format.
func ReplayLog(m *machine.Machine, log io.Reader, ignored []string) (*LogReport, error) {
	r := &replay{
		candidates: newCandidates(m, 0),
		parser:     lineParser{Schema: m.Schema, ignored: ignored, values: newValues()},
		runs:       map[string]int{},
		LogReport: &LogReport{
			Schema: report.Version, Model: m.Model, Hash: m.Hash, Verdict: report.Pass, Bounds: report.BoundsOf(m.Schema),
		},
		invariants: newInvariants(m.Schema),
	}
	r.reset(r.Init()...)
	lines := bufio.NewScanner(log)
	lines.Buffer(make([]byte, 64<<10), MaxLine)
	number := 1
	for ; r.Verdict == report.Pass && lines.Scan(); number++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\uFEFF")))
		if len(line) == 0 {
			continue
		}
		e, err := r.parser.parse(line)
		if err != nil {
			return nil, &LineError{number, err}
		}
		r.take(e)
		if r.Verdict == report.Pass && len(r.all) > MaxCandidates && r.Steps > 0 {
			const advice = `log more "state", "marks" or "ends"`
			r.stop(report.Incomplete, fmt.Sprintf("the model could be in more than %d states; %s", MaxCandidates, advice))
		}
		if r.Verdict != report.Pass {
			r.Line = number
			r.Observed = string(line)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, &LineError{number, fmt.Errorf("it is longer than %s", report.Bytes(MaxLine))}
	case err != nil:
		return nil, err
	case r.Verdict == report.Pass && r.Steps == 0:
		return nil, errors.New("the log has no step, so there is nothing to check")
	}
	return r.LogReport, nil
}

func (r *replay) stop(verdict report.Verdict, reason string) {
	r.Verdict = verdict
	r.Reason = reason
}

// take keeps the candidates that explain a line, or stops the replay if none does.
func (r *replay) take(e *entry) {
	if e.transition < 0 && e.block < 0 {
		if !r.narrow(e.agrees) {
			r.refuseState(e)
		}
		return
	}
	s := step{transition: e.transition, args: e.args}
	known := r.runs[string(e.run)]
	if e.block >= 0 {
		s = step{run: known}
	} else if r.Transitions[e.transition].Flow {
		r.started++
		if known != 0 && !r.dropCandidatesWith(known) {
			r.stop(report.Fail, fmt.Sprintf("run %s is still in flight", e.run))
			r.listRun(e, known)
			return
		}
		s.run = r.started
	}
	r.consider(s)
	r.finding = ""
	if !r.advance(func(o *machine.Outcome) bool { return r.fits(e, o) }) {
		r.refuseStep(e)
		return
	}
	// A set that was cut short at MaxCandidates must stay too large.
	if r.invariants.exist && len(r.all) <= MaxCandidates && !r.narrow(r.keepsInvariants) {
		r.stop(report.Fail, "this breaks "+r.finding)
		return
	}
	r.Steps++
	r.remember(e.run, s.run)
}

// dropCandidatesWith keeps the candidates in which a run is over. If there is none it reports false, and keeps them all.
func (r *replay) dropCandidatesWith(run int) bool {
	has := func(x candidate) bool { return r.findRun(x, run) >= 0 }
	if !slices.ContainsFunc(r.all, func(x candidate) bool { return !has(x) }) {
		return false
	}
	r.all = slices.DeleteFunc(r.all, has)
	return true
}

// remember keeps a run's name only while the run may be in flight.
func (r *replay) remember(name []byte, run int) {
	inFlight := func(run int) bool {
		return slices.ContainsFunc(r.all, func(x candidate) bool { return r.findRun(x, run) >= 0 })
	}
	switch {
	case run == 0:
	case !inFlight(run):
		delete(r.runs, string(name))
	case r.runs[string(name)] != run:
		r.runs[string(name)] = run
	}
	// A run can also be ruled out by another's line.
	if len(r.runs) > r.pruneAt {
		maps.DeleteFunc(r.runs, func(_ string, run int) bool { return !inFlight(run) })
		r.pruneAt = 2*len(r.runs) + 64
	}
}

func (e *entry) agrees(state []uint64) bool {
	for _, part := range e.state {
		if !part.In(state).Equal(part.value) {
			return false
		}
	}
	return true
}

// fits reports whether an outcome is what a line says, and violates no check. A violation is kept as the finding if
// the outcome fits otherwise, or stopped too early to tell.
func (r *replay) fits(e *entry, o *machine.Outcome) bool {
	if e.block >= 0 {
		otherArgs := e.args.Type != nil && !e.args.Equal(o.CallArgs)
		if r.ProgramCounters[o.PC].Block != e.block || otherArgs {
			return false
		}
	}
	fits := r.endsAsLogged(e, o)
	for _, violation := range o.Violations {
		if fits || stopsHalfWay[r.CheckSites[violation.Site].Kind] {
			r.finding = r.describeViolation(violation)
		}
	}
	return fits && len(o.Violations) == 0
}

// endsAsLogged compares an outcome with all that a line says about how its step went.
func (r *replay) endsAsLogged(e *entry, o *machine.Outcome) bool {
	a := r.answerOf(o)
	goesOn := o.ParkedAt >= 0
	switch {
	case a.failed != e.failed, o.Crash != e.crash:
		return false
	case a.aborted != e.aborted && !o.OverBudget:
		return false
	case e.result.Type != nil && !e.result.Equal(o.Result):
		return false
	case e.ends && goesOn, e.goes && !goesOn:
		return false
	}
	for _, mark := range e.marks {
		if !slices.Contains(o.Marks, mark) {
			return false
		}
	}
	return e.agrees(o.Next)
}
