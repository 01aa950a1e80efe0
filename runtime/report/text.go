package report

import (
	"fmt"
	"slices"
	"strings"
)

// Text prints the findings, then what the search covered, and last the verdict.
func (r *Report) Text(s Style) string {
	var b strings.Builder
	for i := range r.Findings {
		b.WriteString(r.Findings[i].Text(s) + "\n")
	}
	gaps := GapsText(s, r.Gaps)
	verdict := r.ScopeText(s) + r.Summary(s)
	b.WriteString(Paragraphs(r.PropertiesText(s), gaps, r.StopText(s), verdict))
	return b.String()
}

// Paragraphs puts an empty line between the parts that are not empty.
func Paragraphs(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}

// PropertiesText lists the properties that have no finding.
func (r *Report) PropertiesText(s Style) string {
	var rows [][]Cell
	for _, p := range r.Properties {
		name := Cell{Plain, p.Kind + " " + p.Name}
		switch p.Status {
		case Holds:
			row := []Cell{{Green, "ok  "}, name}
			if len(p.RestsOn) > 0 {
				row = append(row, Cell{Yellow, p.Proviso()})
			}
			rows = append(rows, row)
		case Unrefuted:
			rows = append(rows, []Cell{{Yellow, "?   "}, name, {Dim, "no violation in the part explored"}})
		case NotJudged:
			rows = append(rows, []Cell{{Yellow, "?   "}, name, {Dim, "not judged: it needs every state"}})
		}
	}
	return s.Table("", rows)
}

// GapsText lists gaps.
func GapsText(s Style, gaps []Gap) string {
	var b strings.Builder
	for _, gap := range gaps {
		// Each gap is a table of its own, since the messages differ too much in length to be aligned.
		row := []Cell{{Yellow, "GAP "}, {Plain, gap.Message}, {Dim, s.Where(gap.Place)}}
		b.WriteString(s.Table("", [][]Cell{row}))
	}
	return b.String()
}

var stopReasons = map[string]string{
	StoppedAtFirst:   "stopped at its first finding",
	StoppedByStates:  "reached its cap on states (--max-states)",
	StoppedByTime:    "reached its cap on time (--max-time)",
	StoppedByMemory:  "reached its cap on memory (--max-memory)",
	StoppedInterrupt: "was interrupted",
}

// StopText says why the search is incomplete, if it is, and where the model is large.
func (r *Report) StopText(s Style) string {
	if r.Stopped == "" {
		return ""
	}
	text := s.Paint(Yellow, "The search is incomplete: it "+stopReasons[r.Stopped]+".") + "\n"
	if len(r.Largest) == 0 {
		return text
	}
	var rows [][]Cell
	for _, spread := range r.Largest {
		rows = append(rows, []Cell{{Plain, spread.Name}, {Plain, Count(spread.Values, "value")}, {Dim, clip(spread.Shrink)}})
	}
	return text + "To shrink the model, start with what took the most values in a sample of " +
		Count(r.Largest[0].Sampled, "state") + ":\n" + s.Table("  ", rows)
}

// ScopeText states the bounds and assumptions under which the verdict holds.
func (r *Report) ScopeText(s Style) string {
	text := r.Bounds.Text()
	for _, sentence := range r.Instances {
		text += Harmless("In execution: "+sentence) + "\n"
	}
	if r.NoSymmetry != "" {
		text += Harmless("No symmetry: "+r.NoSymmetry) + "\n"
	}
	return text + assumptionsText(r.Assumptions)
}

func assumptionsText(assumptions []Assumption) (text string) {
	for _, a := range assumptions {
		line := "Assumes: " + a.Text
		if a.Because != "" {
			line += ", because " + a.Because
		}
		if a.Unless != "" {
			line += ", unless " + a.Unless
		}
		text += Harmless(line) + "\n"
	}
	return text
}

// Text is the line of a report that states the bounds.
func (b Bounds) Text() string { return Harmless("Bounds: "+b.String()) + "\n" }

func (b Bounds) String() string {
	parts := []string{fmt.Sprintf("concurrency %d, crashes %d", b.Concurrency, b.Crashes)}
	if b.Serial {
		parts[0] += ", serial"
	}
	if len(b.IDs) > 0 {
		sizes := convert(b.IDs, func(id Setting) string { return "id " + id.Name + " = " + id.Value })
		parts = append(parts, strings.Join(sizes, ", "))
	}
	if len(b.Constants) > 0 {
		parts = append(parts, FormatSettings(b.Constants))
	}
	for _, limit := range b.Limits {
		parts = append(parts, limit.Name+" "+limit.Value)
	}
	return strings.Join(parts, "; ")
}

// FormatSettings joins settings: "a = 1, b = true".
func FormatSettings(settings []Setting) string {
	return strings.Join(convert(settings, func(s Setting) string { return s.Name + " = " + s.Value }), ", ")
}

// Text is the verdict in capitals and in its colour.
func (v Verdict) Text(s Style) string {
	colour := map[Verdict]Colour{Pass: Green, PassWithGaps: Yellow, Fail: Red, Incomplete: Yellow}[v]
	words := strings.ReplaceAll(string(v), "_", " ")
	return s.Paint(colour, strings.ToUpper(words))
}

// Summary is the line with the verdict and the size of the search, and the one with its Effort.
func (r *Report) Summary(s Style) string {
	text := r.Verdict.Text(s) + "  " + Harmless(r.Model) + ": " + r.Size() + "\n"
	if e := r.Effort; e != nil {
		threads := Count(e.Threads, "thread")
		effort := fmt.Sprintf("%s engine, %s, %.3f s, %s", e.Engine, threads, e.Seconds, Bytes(e.Memory))
		text += s.Paint(Dim, effort) + "\n"
	}
	return text
}

// Size counts the findings, gaps, states and transitions.
func (r *Report) Size() string {
	var parts []string
	if len(r.Findings) > 0 {
		parts = append(parts, Count(len(r.Findings), "finding"))
	}
	if len(r.Gaps) > 0 {
		parts = append(parts, Count(len(r.Gaps), "gap"))
	}
	states := Count(r.States, "state")
	if r.Symmetry {
		states += " up to symmetry"
	}
	parts = append(parts, states, Count(r.Transitions, "transition"), fmt.Sprint("depth ", r.Depth))
	return strings.Join(parts, ", ")
}
