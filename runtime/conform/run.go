package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/fgc/fgc/runtime/evidence"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/typed"
)

// Options says how code is driven. The zero value compares every field.
type Options struct {
	// Hidden names the model's fields that Project does not fill in.
	Hidden []string
	// Steer is called before each block and action, so that a test can set its fakes.
	Steer func(Aim)
	// Steps is the budget: 10,000 by default. Shortening a mismatch may take as many again.
	Steps int
	// Time, if set, is a second budget.
	Time time.Duration
	// Depth is the length of a random path: 40 by default.
	Depth int
	// Seed chooses the random paths.
	Seed uint64
	// Strict makes a gap fail the test.
	Strict bool
}

// Result is what driving the code showed.
type Result struct {
	Model, Hash  string
	Bounds       report.Bounds
	Steps, Paths int
	// Mismatch is nil if the model allows all that the code did.
	Mismatch *Mismatch
	Coverage Coverage
	// Gaps has what was not covered, and the hidden fields that nothing shows.
	Gaps []report.Gap
}

// ErrVacuous says that the code matched, but that an adapter that does nothing would have matched too.
var ErrVacuous = errors.New("nothing was shown: no projected field ever changed, and no answer depended on an earlier step")

// Test drives the code, and fails the test on a mismatch. It logs the coverage. If FGC_EVIDENCE names a folder,
// the result is left there for `fgc audit`.
func Test(t typed.T, system *System, options Options) *Result {
	t.Helper()
	// An earlier pass must not outlive a test that dies.
	m := system.machine()
	e := evidence.Evidence{Kind: evidence.Conformance, Model: m.Model, Hash: m.Hash, Summary: t.Name() + " did not finish"}
	if err := e.Leave(t.Name()); err != nil {
		t.Fatalf("%v", err)
	}
	r, err := Run(t.Context(), system, options)
	if err != nil {
		e.Summary = t.Name() + ": " + err.Error()
	} else {
		e.Passed = r.Mismatch == nil
		e.Gaps = r.Gaps
		e.Summary = t.Name() + ": " + r.summary()
	}
	err = errors.Join(err, e.Leave(t.Name()))
	switch {
	case err != nil:
		t.Fatalf("%v", err)
	case r.Mismatch != nil || options.Strict && len(r.Gaps) > 0:
		t.Fatalf("\n%s", r)
	}
	t.Logf("\n%s", r)
	return r
}

// stepsAfterGoal is how far a route is followed by random steps, which may show what its last step did.
const stepsAfterGoal = 4

// Run drives the code along a shortest path to each step, branch, crash and overlap of the model, and then along
// random paths until the budget is spent. A mismatch is no error. The result is nil if the options are bad.
func Run(ctx context.Context, system *System, options Options) (*Result, error) {
	if options.Steps < 0 || options.Depth < 0 || options.Time < 0 {
		return nil, errors.New("a budget or depth cannot be negative")
	}
	options.Steps = cmp.Or(options.Steps, 10_000)
	options.Depth = cmp.Or(options.Depth, 40)
	d, err := newDriver(system, options)
	if err != nil {
		return nil, err
	}
	g, routes := d.boundedSearch()
	w := &walker{driver: d, Rand: rand.New(rand.NewPCG(options.Seed, 0))}
	left := d.newBudget(ctx)
	for _, route := range routes {
		if d.cover.met[route.goal] || d.stopped() || left() <= 0 {
			continue
		}
		initial, path := g.pathTo(route.last)
		d.begin(initial)
		for i := range path {
			if d.stopped() || left() <= 0 || !d.follow(&path[i]) {
				break
			}
		}
		w.newPath()
		w.walk(min(stepsAfterGoal, left()))
	}
	// Paths are counted too, since a model may have no step at all.
	for !d.stopped() && left() > 0 && d.paths < options.Steps {
		d.begin(w.IntN(len(d.initials)))
		w.newPath()
		w.walk(min(options.Depth, left()))
	}
	r := &Result{
		Model: d.Model, Hash: d.Hash, Bounds: report.BoundsOf(system.machine().Schema),
		Steps: d.steps, Paths: d.paths, Coverage: d.cover.sum(),
	}
	r.Gaps = append(d.unseen(), r.Coverage.Missed...)
	switch {
	case d.mismatch != nil:
		left = d.newBudget(ctx)
		r.Mismatch = d.shrink(func() bool { return left() <= 0 })
	case d.broken != nil || ctx.Err() != nil:
		return r, cmp.Or(d.broken, ctx.Err())
	case !d.convinced():
		return r, ErrVacuous
	}
	return r, nil
}

// newBudget returns a function that says how many steps are left.
func (d *driver) newBudget(ctx context.Context) func() int {
	from := d.steps
	start := time.Now()
	return func() int {
		if ctx.Err() != nil || d.options.Time > 0 && time.Since(start) > d.options.Time {
			return 0
		}
		return d.options.Steps - (d.steps - from)
	}
}

func (c *coverage) sum() (sum Coverage) {
	for _, goal := range slices.Sorted(maps.Keys(c.wanted)) {
		tally, gap := c.describe(goal, &sum)
		tally.Total++
		if c.met[goal] {
			tally.Covered++
		} else {
			sum.Missed = append(sum.Missed, gap)
		}
	}
	return sum
}

func (r *Result) summary() string {
	if r.Mismatch != nil {
		return "the code leaves the model at " + r.Mismatch.Where()
	}
	c := r.Coverage
	return fmt.Sprintf("%s on %s covered %s steps, %s branches, %s crashes and %s overlaps",
		report.Count(r.Steps, "step"), report.Count(r.Paths, "path"), c.Steps, c.Branches, c.Crashes, c.Overlaps)
}

func (r *Result) String() string {
	if r.Mismatch != nil {
		return report.Paragraphs(r.Mismatch.String(), r.Bounds.Text())
	}
	head := "The code conforms to " + r.Model + ": " + r.summary() + ".\n" + r.Bounds.Text()
	return report.Paragraphs(head, report.GapsText(report.Style{}, r.Gaps))
}
