package audit

// A bound or a repeat is no gap where an `assume` or `blindspot` owns up to it. To take too much for an admission would
// hide a gap, so an entry that only speaks of some trouble does not count.

import (
	"regexp"
	"slices"

	"github.com/fgc/fgc/typecheck"
)

const notWords = `no|not|never|none|nothing|cannot|\w+n t`

var (
	denial  = anyOf(notWords + `|without|only|most|prevent\w*|out of scope`)
	negated = anyOf(notWords)
	endless = anyOf(`for ?ever|endless\w*|indefinitely|without end`)
	inTime  = anyOf(`eventually|in the end`)
	stops   = anyOf(`ends?|stops?|finite\w*|runs? out|bounded|limited`)
	plenty  = anyOf(`several|many|more`)
	// perEach counts something else, as in "one per order".
	perEach = anyOf(`per \w+`)
	// unguarded says that nothing makes a repeat harmless, which is the opposite of an excuse.
	unguarded = anyOf(`(` + notWords + `|non|without) (\w+ ){0,2}(idempoten\w+|dedup\w*)`)
)

// caveat is an `assume` or a `blindspot`.
type caveat struct {
	words       string
	isBlindspot bool
}

// firstCaveat is the text of the first caveat that passes a test, or empty.
func firstCaveat(model *typecheck.Model, test func(caveat) bool) string {
	for _, entry := range entriesOf(model, "assume", "blindspot") {
		c := caveat{wordsOf(entry.Text.Value), entry.Keyword == "blindspot"}
		if !c.isBlindspot {
			c.words = unguarded.ReplaceAllString(c.words, "")
		}
		if test(c) {
			return entry.Text.Value
		}
	}
	return ""
}

// admission is the text of a caveat that owns up to a bound, or empty.
func admission(model *typecheck.Model, subject string, topics ...*topic) string {
	return firstCaveat(model, func(c caveat) bool { return c.admits(subject, topics) })
}

// isEndAdmitted reports whether a caveat owns up to a bound, or assumes that what it bounds comes to an end.
func isEndAdmitted(model *typecheck.Model, subject string, topics ...*topic) bool {
	return firstCaveat(model, func(c caveat) bool {
		isNamed := mentions(c.words, subject) || slices.ContainsFunc(topics, c.names)
		return c.admits(subject, topics) || isNamed && (c.saysItEnds() || c.isBlindspot && endless.MatchString(c.words))
	}) != ""
}

// isRepeatAdmitted reports whether a caveat speaks of repeating a block, or a field that it writes.
func isRepeatAdmitted(model *typecheck.Model, b *typecheck.Behaviour) bool {
	return firstCaveat(model, func(c caveat) bool {
		isWritten := func(field *typecheck.Field) bool { return mentions(c.words, field.Name) }
		return c.names(repetition) && (mentions(c.words, b.Name) || slices.ContainsFunc(b.Writes, isWritten))
	}) != ""
}

// admits reports whether a caveat counts a bound's subject, or leaves out one of its topics.
func (c caveat) admits(subject string, topics []*topic) bool {
	words := perEach.ReplaceAllString(c.words, "")
	if !c.isBlindspot && !negated.MatchString(words) {
		// To assume that there are many is no reason to try few.
		words = plenty.ReplaceAllString(words, "")
	}
	return slices.ContainsFunc(topics, c.leavesOut) || quantifies(words, subject)
}

func (c caveat) names(t *topic) bool { return t.named.MatchString(c.words) }

// leavesOut reports whether a caveat says that some trouble does not happen, or is not looked at. That it stops in
// time says nothing of how often it comes first, and that the log is not lost in a crash is no reason to try none.
func (c caveat) leavesOut(t *topic) bool {
	if affirms(c.words, t.ruled) || c.isBlindspot && c.names(t) {
		return true
	}
	if !denial.MatchString(c.words) || endless.MatchString(c.words) || inTime.MatchString(c.words) {
		return false
	}
	trouble := t.named.String()
	asOccasion := `(on|upon|after|across|during|despite|through|in a|when|if|survives?) (\w+ ){0,2}` + trouble
	asCause := trouble + ` (\w+ )?((` + notWords + `) )(lose|corrupt|harm|damage)s?|` + trouble + ` loses?`
	return t.named.MatchString(anyOf(asOccasion+`|`+asCause).ReplaceAllString(c.words, ""))
}

// saysItEnds reports whether a caveat says that something stops, or that it does not go on for ever.
func (c caveat) saysItEnds() bool {
	if endless.MatchString(c.words) {
		return negated.MatchString(c.words)
	}
	return affirms(c.words, stops)
}

// affirms reports whether some words have a phrase that no "not" comes shortly before.
func affirms(words string, phrase *pattern) bool {
	denied := anyOf(`(` + notWords + `) (\w+ ){0,3}` + phrase.String())
	return phrase.MatchString(denied.ReplaceAllString(words, ""))
}

// quantifies reports whether some words say how many there are of something: "one order", "Pay runs once" or "N is 3".
func quantifies(words, name string) bool {
	const number = `(one|single|two|three|second|third|several|many|more|\d+)`
	const starts = `(runs|starts|happens|is run|is started|is called) (\w+ ){0,3}(once|twice|times)`
	noun := regexp.QuoteMeta(wordsOf(name)) + `(e?s)?`
	before := number + ` (\w+ )?(of )?` + noun
	after := noun + ` (` + starts + `|(is )?(at most |never more than )?\d+)`
	return anyOf(before + `|` + after).MatchString(words)
}
