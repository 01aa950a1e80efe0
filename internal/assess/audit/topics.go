package audit

// An intent is prose, so what it speaks of is judged by whole words.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/typecheck"
)

// topic is a kind of trouble that a bound can rule out.
type topic struct {
	named *regexp.Regexp // the words that name it
	ruled *regexp.Regexp // the words that by themselves say that it does not happen
}

func anyOf(alternatives string) *regexp.Regexp {
	return regexp.MustCompile(`\b(` + alternatives + `)\b`)
}

const (
	repeatWords = `retry|retries|retried|retrying|duplicat\w+|dedup\w*|idempoten\w+|redeliver\w*|replay\w*|resen[dt]\w*|` +
		`repeat\w*|at least once`
	twiceWords = `twice|double|doubled|more than once|second time`
)

var (
	crash = &topic{
		anyOf(`crash\w*|die|dies|died|dying|killed|restart\w*|reboot\w*|power (loss|cut|failure)`),
		anyOf(`runs? to (its |their |the )?(end|completion)|stays? up`),
	}
	overlap = &topic{
		anyOf(`concurren\w+|race|races|racing|parallel|simultaneous\w*|overlap\w*|interleav\w+|at once|same (time|moment)`),
		anyOf(`at a time|serial\w*|sequential\w*|single (thread\w*|worker|consumer|process|writer)|mutex|one by one|` +
			`(only|just) one (\w+ )?(thread|worker|consumer|process|writer|instance)`),
	}
	repetition = &topic{
		anyOf(repeatWords + `|` + twiceWords),
		anyOf(`(only|exactly|just|at most) once`),
	}

	// deliberateRepeat leaves out "twice", which two different inputs can bring about too.
	deliberateRepeat = anyOf(repeatWords)
	denial           = anyOf(`no|not|never|none|nothing|cannot|\w+n t|without|only|most|prevent\w*|out of scope`)
	// ending marks an assumption that some trouble stops in time, which says nothing of how often it comes first.
	ending = anyOf(`for ever|forever|endless\w*|eventually|in the end|indefinitely|without end`)

	wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	nonWord   = regexp.MustCompile(`[^\pL\d]+`)
)

// wordsOf is a text or a name as lower-case words with single spaces: "PayOut" and "pay_out" are both "pay out".
func wordsOf(text string) string {
	spaced := wordStart.ReplaceAllString(text, "$1 $2")
	return strings.TrimSpace(nonWord.ReplaceAllString(strings.ToLower(spaced), " "))
}

// mentions reports whether some words have a name, or its plural.
func mentions(words, name string) bool {
	return anyOf(regexp.QuoteMeta(wordsOf(name)) + `(e?s)?`).MatchString(words)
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

// entriesOf lists the entries of all intents that have one of some keywords.
func entriesOf(model *typecheck.Model, keywords ...string) (entries []*ast.IntentEntry) {
	for _, intent := range model.Intents {
		for _, entry := range intent.Entries {
			if slices.Contains(keywords, entry.Keyword) {
				entries = append(entries, entry)
			}
		}
	}
	return entries
}

// threat is something that the intent says the model is up against.
type threat struct {
	entry *ast.IntentEntry
	quote string // as a message cites it
	words string
}

// threatsOf lists the risks, adversaries and failures.
func threatsOf(model *typecheck.Model) (threats []threat) {
	for _, entry := range entriesOf(model, "risk", "adversary", "failure") {
		if entry.Text != nil {
			quote := "the " + entry.Keyword + ` "` + entry.Text.Value + `"`
			threats = append(threats, threat{entry, quote, wordsOf(entry.Text.Value)})
			continue
		}
		for _, name := range entry.Names {
			threats = append(threats, threat{entry, "the risk " + name.Name, wordsOf(name.Name)})
		}
	}
	return threats
}

// admission is the text of an `assume` or `blindspot` that owns up to a bound, or empty. It does so by counting
// the bound's subject, or by one of its topics. An assumption must deny the topic: that the log survives a crash is no
// reason to try none.
func admission(model *typecheck.Model, subject string, topics ...*topic) string {
	for _, entry := range entriesOf(model, "assume", "blindspot") {
		words := wordsOf(entry.Text.Value)
		leavesOut := entry.Keyword == "blindspot" || denial.MatchString(words) && !ending.MatchString(words)
		covers := func(t *topic) bool { return leavesOut && t.named.MatchString(words) || t.ruled.MatchString(words) }
		if slices.ContainsFunc(topics, covers) || quantifies(words, subject) {
			return entry.Text.Value
		}
	}
	return ""
}
