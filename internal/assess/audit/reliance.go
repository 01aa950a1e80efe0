package audit

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

// GapRestsOnBound is the gap of a property that holds only because a `limit` or the crashes run out.
const GapRestsOnBound = "rests_on_bound"

// relianceGaps has a gap for each bound that a property rests on, unless the intent assumes that it runs out.
func relianceGaps(model *typecheck.Model, search *report.Report) (gaps []report.Gap) {
	for _, p := range search.Properties {
		for _, reliance := range p.RestsOn {
			if isByDesign(p, reliance) || isAdmitted(model, reliance) {
				continue
			}
			const format = "%s %s %v; mend the design, or `assume` that %s will stop"
			message := fmt.Sprintf(format, p.Kind, p.Name, reliance, subjectOf(reliance))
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

func isAdmitted(model *typecheck.Model, reliance report.Reliance) bool {
	if reliance.Name == "" {
		return isEndAdmitted(model, subjectOf(reliance), crash)
	}
	return isEndAdmitted(model, subjectOf(reliance))
}

// subjectOf is the action or flow that has the limit, or else the crashes.
func subjectOf(reliance report.Reliance) string { return cmp.Or(reliance.Name, "crashes") }
