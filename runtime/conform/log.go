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

type replay struct {
	*worlds
	parser lineParser
	*LogReport
	// runs numbers the runs that may be in flight.
	runs           map[string]int
	started, sweep int
	// finding is a check that the last line would break, in a world that was dropped for that.
	finding    string
	invariants invariants
}

// ReplayLog checks a JSON Lines log against a model, up to the first line that the model does not allow or that
// breaks one of its checks. Lines may have the ignored keys besides those of the format.
func ReplayLog(m *machine.Machine, log io.Reader, ignored []string) (*LogReport, error) {
	r := &replay{
		worlds: newWorlds(m, 0), parser: lineParser{Schema: m.Schema, ignored: ignored, values: newValues()}, runs: map[string]int{},
		LogReport:  &LogReport{Schema: report.Version, Model: m.Model, Hash: m.Hash, Verdict: report.Pass},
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
		if r.Verdict == report.Pass && len(r.all) > MaxWorlds && r.Steps > 0 {
			r.stop(report.Incomplete, fmt.Sprintf(`the model could be in more than %d states; log more "state", "marks" or "ends"`, MaxWorlds))
		}
		if r.Verdict != report.Pass {
			r.Line, r.Observed = number, string(line)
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

func (r *replay) stop(verdict report.Verdict, reason string) { r.Verdict, r.Reason = verdict, reason }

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
		if known != 0 && !r.dropWorldsWith(known) {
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
	// A set that was cut short at MaxWorlds must stay too large.
	if r.invariants.exist && len(r.all) <= MaxWorlds && !r.narrow(r.keepsInvariants) {
		r.stop(report.Fail, "this breaks "+r.finding)
		return
	}
	r.Steps++
	r.remember(e.run, s.run)
}

func (r *replay) dropWorldsWith(run int) bool {
	has := func(x world) bool { return r.findRun(x, run) >= 0 }
	if !slices.ContainsFunc(r.all, func(x world) bool { return !has(x) }) {
		return false
	}
	r.all = slices.DeleteFunc(r.all, has)
	return true
}

// remember keeps a run's name only while the run may be in flight.
func (r *replay) remember(name []byte, run int) {
	flying := func(run int) bool {
		return slices.ContainsFunc(r.all, func(x world) bool { return r.findRun(x, run) >= 0 })
	}
	switch {
	case run == 0:
	case !flying(run):
		delete(r.runs, string(name))
	case r.runs[string(name)] != run:
		r.runs[string(name)] = run
	}
	// A run can also be ruled out by another's line.
	if len(r.runs) > r.sweep {
		maps.DeleteFunc(r.runs, func(_ string, run int) bool { return !flying(run) })
		r.sweep = 2*len(r.runs) + 64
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

func (r *replay) fits(e *entry, o *machine.Outcome) bool {
	if e.block >= 0 && (r.ProgramCounters[o.PC].Block != e.block || e.args.Type != nil && !e.args.Equal(o.CallArgs)) {
		return false
	}
	a := r.answerOf(o)
	fits := a.failed == e.failed && (a.aborted == e.aborted || o.OverBudget) && o.Crash == e.crash &&
		(e.result.Type == nil || e.result.Equal(o.Result)) && (!e.ends || o.ParkedAt < 0) && (!e.goes || o.ParkedAt >= 0) &&
		!slices.ContainsFunc(e.marks, func(mark int) bool { return !slices.Contains(o.Marks, mark) }) && e.agrees(o.Next)
	for _, raise := range o.Raises {
		if fits || stopsHalfWay[r.CheckSites[raise.Site].Kind] {
			r.finding = r.describeRaise(raise)
		}
	}
	return fits && len(o.Raises) == 0
}
