package compare

import (
	"errors"
	"regexp"
	"slices"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// outcome is what a search of a restored model showed.
type outcome struct {
	// hidden are the findings that the new model does not report.
	hidden []report.Finding
	// obstacle says why the model could not be searched at all.
	obstacle string
	// stopped says that a cap ended the search, and cut that a finding which the new model reports too ended some paths.
	stopped, cut bool
	// mended says that a violation which a scenario expected no longer occurs.
	mended bool
}

// doubt says why an outcome with nothing hidden does not show that nothing is.
func (o outcome) doubt() string {
	switch {
	case o.obstacle != "":
		return "the old checks cannot be run on the new model: " + o.obstacle
	case o.stopped:
		return "the search was stopped before its end, so a failure may be hidden"
	case o.cut:
		return "the new model has a finding of its own, past which nothing was searched"
	}
	return ""
}

func (o outcome) isClean() bool { return len(o.hidden) == 0 && o.doubt() == "" }

// trial is the state of searching behind a list of changes.
type trial struct {
	*comparison
	// own is the new model's report. It is nil until a finding has to be held against it.
	own *report.Report
	// undone are the changes, scenarios aside, that could be undone.
	undone []*Change
}

// decide settles each change's effect.
func (c *comparison) decide() error {
	t := &trial{comparison: c}
	// Nearly always the old checks all hold, and then one search shows it.
	var checks []*Change
	for _, change := range c.result.Changes {
		if change.Kind == Check && change.undo != nil {
			checks = append(checks, change)
		}
	}
	checksHold := false
	if len(checks) > 1 {
		o, err := t.search(checks...)
		if err != nil {
			return err
		}
		checksHold = o.isClean()
	}
	for _, change := range c.result.Changes {
		if change.Kind == Scenario {
			continue
		}
		if err := t.alone(change, checksHold && change.Kind == Check); err != nil {
			return err
		}
	}
	if len(t.undone) > 1 && (!checksHold || len(t.undone) > len(checks)) {
		if err := t.together(); err != nil {
			return err
		}
	}
	return t.playScenarios()
}

// alone undoes one change, unless it is known to hide nothing.
func (t *trial) alone(change *Change, knownClean bool) (err error) {
	if change.undo == nil && change.obstacle == "" {
		return nil
	}
	o := outcome{obstacle: change.obstacle}
	if o.obstacle == "" && !knownClean {
		if o, err = t.search(change); err != nil {
			return err
		}
	}
	if o.obstacle == "" {
		t.undone = append(t.undone, change)
	}
	t.settle(change, o)
	return nil
}

// together undoes all the changes, since a failure may need several of them.
func (t *trial) together() error {
	o, err := t.search(t.undone...)
	if err != nil {
		return err
	}
	t.record(o.hidden, "", t.undone...)
	if len(o.hidden) == 0 && (o.obstacle != "" || o.stopped) {
		t.result.Notes = append(t.result.Notes, "with all the changes undone together, "+o.doubt())
	}
	return nil
}

func undosOf(changes []*Change) (undos []*restoration) {
	for _, change := range changes {
		undos = append(undos, change.undo)
	}
	return undos
}

func (t *trial) search(changes ...*Change) (outcome, error) {
	m, problems := t.restored(undosOf(changes))
	if m == nil {
		return outcome{obstacle: firstError(problems)}, nil
	}
	r, err := m.Search(t.ctx, t.options)
	if err != nil {
		return outcome{}, err
	}
	o := outcome{stopped: r.Stopped != "", cut: r.Cut}
	if len(r.Findings) == 0 {
		return o, nil
	}
	if t.own == nil {
		if t.own, err = t.new.program.Search(t.ctx, t.options); err != nil {
			return o, err
		}
	}
	for _, f := range r.Findings {
		if !slices.ContainsFunc(t.own.Findings, sameCheck(f)) {
			o.hidden = append(o.hidden, f)
		}
	}
	return o, nil
}

func sameCheck(f report.Finding) func(report.Finding) bool {
	return func(other report.Finding) bool { return other.Kind == f.Kind && other.Name == f.Name }
}

// playScenarios plays the old scenarios on the new behaviour, with the old checks and bounds.
func (t *trial) playScenarios() error {
	for _, change := range t.result.Changes {
		if change.Kind != Scenario {
			continue
		}
		o, err := t.play(change.undo)
		if err != nil {
			return err
		}
		t.settle(change, o)
	}
	if len(t.undone) == 0 {
		return nil
	}
	for _, scenario := range t.unchanged {
		o, err := t.play(scenario)
		if err != nil {
			return err
		}
		t.record(o.hidden, scenario.scenario, t.undone...)
		if len(o.hidden) == 0 && o.doubt() != "" {
			t.result.Notes = append(t.result.Notes, "in scenario "+scenario.scenario+", "+o.doubt())
		}
	}
	return nil
}

func (t *trial) play(scenario *restoration) (outcome, error) {
	m, problems := t.restored(append(undosOf(t.undone), scenario))
	if m == nil {
		return outcome{obstacle: firstError(problems)}, nil
	}
	suite, err := m.Test(t.ctx, "", t.options)
	if bad, ok := errors.AsType[*verify.BadModel](err); ok {
		return outcome{obstacle: firstError(bad.Diagnostics)}, nil
	} else if err != nil {
		return outcome{}, err
	}
	played := suite.Scenarios[0]
	o := outcome{stopped: played.Stopped != "", mended: played.Status == report.MissingExpectedViolation}
	for _, f := range played.Findings {
		if f.Kind == machine.KindExpect || !slices.Contains(played.Violations, f.Name) {
			o.hidden = append(o.hidden, f)
		}
	}
	if len(o.hidden) > 0 && t.stillFails(scenario.scenario) {
		o.hidden = nil
		o.cut = true
	}
	return o, nil
}

// stillFails reports whether the new model has a scenario of some name, and fails it by a finding.
func (t *trial) stillFails(name string) bool {
	suite, err := t.new.program.Test(t.ctx, "^"+regexp.QuoteMeta(name)+"$", t.options)
	if err != nil {
		return false
	}
	status := suite.Scenarios[0].Status
	return status == report.UnexpectedViolation || status == report.OracleMismatch
}

// settle gives a change its effect, from what undoing it showed.
func (t *trial) settle(change *Change, o outcome) {
	if len(o.hidden) > 0 {
		change.Effect = Hides
		change.Note = ""
		t.record(o.hidden, change.undo.scenario, change)
		return
	}
	implied := notAsked
	if change.implied != nil {
		implied = change.implied()
		if implied == yes {
			o.cut = false // What the old check would find past the cut, the new one will.
		}
		change.Effect = map[answer]Effect{notAsked: Keeps, yes: Keeps, cannotTell: Unknown, no: Weakens}[implied]
	}
	switch {
	case o.doubt() != "":
		change.Note = o.doubt()
		if change.Effect == Keeps {
			change.Effect = Unknown
		}
	case o.mended && change.How == "removed":
		change.Effect = Keeps
		change.Note = "the violation that it expected no longer occurs"
	case implied == yes:
		change.Note = "the new checks imply it"
	case implied == cannotTell:
		change.Note = "the old check still holds, but whether the new ones ask as much could not be worked out"
	case implied == no && change.How != "removed":
		change.Note = "the old check still holds, but the new one asks less"
	case change.Note == "":
		change.Note = "the old checks still hold with this undone"
	}
}

// record keeps the findings that are not known yet.
func (t *trial) record(findings []report.Finding, scenario string, by ...*Change) {
	for _, f := range findings {
		known := slices.IndexFunc(t.result.Hidden, func(h Counterexample) bool {
			return sameCheck(f)(h.Finding) && (f.Kind != machine.KindExpect || h.Scenario == scenario)
		})
		if known >= 0 {
			continue
		}
		if f.File == addedName {
			f.Place = report.Place{}
		}
		for i := range f.Trace {
			if f.Trace[i].File == addedName {
				f.Trace[i].Place = report.Place{}
			}
		}
		// The advice would be for the restored model, which nobody has.
		f.Hints = nil
		hidden := Counterexample{Scenario: scenario, Finding: f}
		for _, change := range by {
			hidden.HiddenBy = append(hidden.HiddenBy, change.Title())
		}
		t.result.Hidden = append(t.result.Hidden, hidden)
	}
}
