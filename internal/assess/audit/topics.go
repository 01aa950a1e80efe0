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
	named *pattern // the words that name it
	ruled *pattern // the words that by themselves say that it does not happen
}

func anyOf(alternatives string) *pattern {
	return newPattern(`\b(` + alternatives + `)\b`)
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
		anyOf(`at a time|serial(ly|i[sz]e[ds])?|sequential\w*|mutex|one by one|` +
			`single (thread\w*|worker|consumer|process|writer)|` +
			`(only|just) one (\w+ )?(thread|worker|consumer|process|writer|instance)`),
	}
	repetition = &topic{
		anyOf(repeatWords + `|` + twiceWords),
		anyOf(`(only|exactly|just|at most) once`),
	}

	// deliberateRepeat leaves out "twice", which two different inputs can bring about too.
	deliberateRepeat = anyOf(repeatWords)

	wordStart = newPattern(`(\p{Ll})(\p{Lu})`)
	nonWord   = newPattern(`[^\pL\d]+`)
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
