package report

import (
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// Status is how a scenario went.
type Status string

// The statuses. A scenario gets the first that applies.
const (
	UnexpectedViolation       Status = "unexpected_violation"
	MissingExpectedViolation  Status = "missing_expected_violation"
	OracleMismatch            Status = "oracle_mismatch"
	ScenarioIncomplete        Status = "incomplete"
	ExpectedViolationObserved Status = "expected_violation_observed"
	NeedsHumanReview          Status = "needs_human_review"
	KnownLimitation           Status = "known_limitation"
	ScenarioPass              Status = "pass"
)

// Fails reports whether the status fails `fgc test`.
func (s Status) Fails() bool {
	return s == UnexpectedViolation || s == MissingExpectedViolation || s == OracleMismatch
}

// IsGap reports whether the status leaves the verdict to a person.
func (s Status) IsGap() bool { return s == NeedsHumanReview || s == KnownLimitation }

// Scenario is a scenario's status, with what it expected beside what was observed.
type Scenario struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Place
	Expected string `json:"expected"`
	Observed string `json:"observed"`
	// Reason is what its `expect review` and `expect limitation` say.
	Reason string `json:"reason,omitempty"`
	// Violations is the names that it expects, and Findings all that occurred, expected or not.
	Violations []string  `json:"expected_violations"`
	Findings   []Finding `json:"findings"`
	States     int64     `json:"states"`
	Stopped    string    `json:"stopped,omitempty"`
	Bounds     Bounds    `json:"bounds"`
	Seconds    float64   `json:"-"`
}

// JudgeScenario compares the search of a scenario's machine with what the scenario expects.
func JudgeScenario(want *machine.Scenario, r *Report) Scenario {
	s := Scenario{
		Name: want.Name, Place: Place(want.Pos),
		Reason:     strings.Join(slices.Concat(want.Review, want.Limitation), "; "),
		Violations: append([]string{}, want.Violations...), Findings: slices.Clone(r.Findings),
		States: r.States, Stopped: r.Stopped, Bounds: r.Bounds,
	}
	for _, p := range r.NotJudged {
		// An `expect some` is left unjudged when a violation cut a branch short. That branch is no witness, and a
		// search that was not stopped has seen every other, so the expectation has failed.
		if p.Kind == machine.KindExpect && r.Stopped == "" {
			s.Findings = append(s.Findings, Finding{
				Kind: p.Kind, Name: p.Name, Place: p.Place, Trace: []Step{},
				Condition: p.Condition, Message: "it is true on no branch that gets this far",
			})
		}
	}
	var violations, observed []string
	var mismatch *Finding
	for i, f := range s.Findings {
		if f.Kind != machine.KindExpect {
			violations = append(violations, f.Name)
			observed = append(observed, f.Kind+" "+f.Name)
		} else if mismatch == nil {
			mismatch = &s.Findings[i]
		}
	}
	s.Expected = violationsText(want.Violations)
	s.Observed = violationsText(observed)
	switch {
	case !subset(violations, want.Violations):
		s.Status = UnexpectedViolation
	case !subset(want.Violations, violations) && r.Stopped == "":
		s.Status = MissingExpectedViolation
	case mismatch != nil:
		s.Status = OracleMismatch
		s.Expected, s.Observed = mismatch.expectation()
	case r.Stopped != "":
		s.Status = ScenarioIncomplete
		s.Observed = s.Observed + " before the search " + stopReasons[r.Stopped]
	case len(want.Violations) > 0:
		s.Status = ExpectedViolationObserved
	case len(want.Review) > 0:
		s.Status = NeedsHumanReview
	case len(want.Limitation) > 0:
		s.Status = KnownLimitation
	default:
		s.Status = ScenarioPass
	}
	return s
}

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}

func violationsText(names []string) string {
	if len(names) == 0 {
		return "no violation"
	}
	return "a violation of " + strings.Join(names, ", ")
}

// expectation splits a finding of KindExpect into what was expected and what was observed.
func (f *Finding) expectation() (expected, observed string) {
	condition, isFalse := strings.CutSuffix(f.Message, " is false")
	switch {
	case f.Condition != "":
		return "`" + f.Condition + "` on some branch", "false on every branch"
	case isFalse && len(f.Observed) > 0:
		return condition, "false, with " + formatClipped(f.Observed)
	case isFalse:
		return condition, "false"
	}
	return "every input can be taken", f.Message
}

// Suite is the report of `fgc test`.
type Suite struct {
	Schema      int          `json:"schema"`
	Model       string       `json:"model"`
	Verdict     Verdict      `json:"verdict"`
	Scenarios   []Scenario   `json:"scenarios"`
	Gaps        []Gap        `json:"gaps"`
	Bounds      Bounds       `json:"bounds"` // of the model; each scenario has its own
	Assumptions []Assumption `json:"assumptions"`
}

// GapNoScenario is the kind of the gap that a suite with no scenarios has.
const GapNoScenario = "no_scenario"

// NewSuite sums up a model's scenarios.
func NewSuite(schema *machine.Schema, scenarios []Scenario) *Suite {
	suite := &Suite{
		Schema: Version, Model: schema.Model, Gaps: []Gap{},
		Scenarios: append([]Scenario{}, scenarios...), Bounds: BoundsOf(schema), Assumptions: assumptionsOf(schema),
	}
	var failed, incomplete bool
	for _, s := range scenarios {
		failed = failed || s.Status.Fails()
		incomplete = incomplete || s.Status == ScenarioIncomplete
		if s.Status.IsGap() {
			message := "scenario " + s.Name + " is left to a person: " + s.Reason
			suite.Gaps = append(suite.Gaps, Gap{string(s.Status), s.Name, message, s.Place})
		}
	}
	if len(scenarios) == 0 {
		gap := Gap{Kind: GapNoScenario, Name: schema.Model, Message: "the model has no scenario"}
		suite.Gaps = append(suite.Gaps, gap)
	}
	suite.Verdict = VerdictOf(failed, incomplete, len(suite.Gaps) > 0)
	return suite
}
