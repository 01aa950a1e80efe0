package audit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// GapRestsOnBound is the gap of a property that holds only because a `limit` or the crashes run out.
const GapRestsOnBound = "rests_on_bound"

// relianceGaps has a gap for each bound that a property rests on, unless the intent assumes that it runs out.
func relianceGaps(search *report.Report) (gaps []report.Gap) {
	for _, p := range search.Properties {
		for _, reliance := range p.RestsOn {
			if isByDesign(p, reliance) || isAssumed(reliance, search.Assumptions) {
				continue
			}
			const format = "%s %s %v; if the real system has that bound too, name %s in an `assume` of the intent"
			message := fmt.Sprintf(format, p.Kind, p.Name, reliance, cmp.Or(reliance.Name, "crashes"))
			gaps = append(gaps, report.Gap{Kind: GapRestsOnBound, Name: p.Name, Message: message, Place: p.Place})
		}
	}
	return gaps
}

// isByDesign reports whether a bound only says that something happens once, and does not end what an `eventually`
// would otherwise wait on for ever.
func isByDesign(p report.Property, reliance report.Reliance) bool {
	return p.Kind != machine.KindEventually && strings.TrimSuffix(reliance.Bound, " each") == "limit 1"
}

// isAssumed reports whether an assumption names the action or flow that has the limit, or speaks of crashes.
func isAssumed(reliance report.Reliance, assumptions []report.Assumption) bool {
	word := `(?i:crash(es)?)`
	if reliance.Name != "" {
		word = regexp.QuoteMeta(reliance.Name)
	}
	names := regexp.MustCompile(`(^|[^\pL\pN_])` + word + `($|[^\pL\pN_])`)
	return slices.ContainsFunc(assumptions, func(a report.Assumption) bool { return names.MatchString(a.Text) })
}
