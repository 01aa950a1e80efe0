package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/runtime/machine"
)

// Cause is a part of a condition that makes the whole false.
type Cause struct {
	// Condition is the part, and Value is its truth. Func names the func in which it is written, if any.
	Condition string `json:"condition"`
	Value     bool   `json:"value"`
	Func      string `json:"func,omitempty"`
	Place
	// Elements has the variables of the quantifiers around the part, and Values has what it reads.
	Elements []Setting `json:"elements,omitempty"`
	Values   []Setting `json:"values,omitempty"`
	// Step is, for a guard, the number of the step since which this has been so, and By took that step.
	// They are absent if it has been so from the start.
	Step int    `json:"step,omitempty"`
	By   string `json:"by,omitempty"`
}

// notedCause is a cause and the index of its note, which tells apart the calls of a func that it is written in.
type notedCause struct {
	Cause
	note int
}

// causesOf reads the notes that a routine recorded for a condition.
func causesOf(s *machine.Schema, notes []machine.Noted) (causes []Cause) {
	for _, noted := range readNotes(s, notes) {
		causes = append(causes, noted.Cause)
	}
	return causes
}

func readNotes(s *machine.Schema, notes []machine.Noted) (causes []notedCause) {
	var keys []string
	for _, noted := range notes {
		note := s.Notes[noted.Note]
		if note.Kind == machine.NoteCause {
			cause := Cause{Condition: note.Text, Value: noted.Value.Bool(), Func: note.Func, Place: Place(note.Pos)}
			causes = append(causes, notedCause{cause, noted.Note})
		}
		cause := &causes[len(causes)-1]
		setting := Setting{note.Text, Brief(noted.Value)}
		switch note.Kind {
		case machine.NoteCause:
		case machine.NoteElement:
			cause.Elements = append(cause.Elements, setting)
		case machine.NoteKey:
			keys = append(keys, setting.Value)
		case machine.NoteValue:
			for _, key := range keys {
				setting.Name = strings.Replace(setting.Name, machine.Detail, key, 1)
			}
			keys = nil
			if !slices.Contains(cause.Elements, setting) && !slices.Contains(cause.Values, setting) {
				cause.Values = append(cause.Values, setting)
			}
		}
	}
	return causes
}

// isSamePart reports whether two causes are the same part of a condition, for the same elements.
func (c notedCause) isSamePart(other notedCause) bool {
	return c.note == other.note && slices.Equal(c.Elements, other.Elements)
}

// String is "for n = 3, `up[n]` in fine is false: up[3] = false".
func (c Cause) String() string {
	text := "`" + c.Condition + "`"
	if len(c.Elements) > 0 {
		text = "for " + formatClipped(c.Elements) + ", " + text
	}
	if c.Func != "" {
		text += " in " + c.Func
	}
	text += " is " + strconv.FormatBool(c.Value)
	if c.Step > 0 {
		text += " since step " + strconv.Itoa(c.Step) + " by " + c.By
	}
	values := slices.DeleteFunc(slices.Clone(c.Values), func(value Setting) bool { return value.Name == c.Condition })
	if len(values) > 0 {
		text += ": " + formatClipped(values)
	}
	return text
}

// Explanation says, a line at a time, what is wrong where the trace ends, and what the runs there wait for.
func (f *Finding) Explanation() []string {
	var lines []string
	switch {
	case f.isOwnCause():
		lines = append(lines, "Here "+formatClipped(f.Causes[0].Values))
	case len(f.Causes) > 0:
		lines = append(lines, "Here "+f.Causes[0].String())
		for _, cause := range f.Causes[1:] {
			lines = append(lines, "and "+cause.String())
		}
	case len(f.Observed) > 0:
		lines = append(lines, "Here "+formatClipped(f.Observed))
	}
	return append(lines, f.Waiting...)
}

// isOwnCause reports whether the only cause is the whole condition, which the title shows already.
func (f *Finding) isOwnCause() bool {
	if len(f.Causes) != 1 || len(f.Causes[0].Values) == 0 {
		return false
	}
	part := f.Causes[0].Condition
	return part == f.Condition || f.Message == "`"+part+"` is false"
}
