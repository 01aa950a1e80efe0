package cli

import (
	"os"
	"regexp"
)

// UnderActions reports whether this is a step of a GitHub Actions workflow.
func UnderActions() bool { return os.Getenv("GITHUB_ACTIONS") == "true" }

// The runner obeys a line of either output that starts with "::", or has "##[" anywhere. Its comparisons may ignore
// invisible characters, so the patterns allow anything but printable ASCII in between.
const (
	commandPattern    = `(?m)^([^!-~\n]*:[^ -~\n]*):`
	oldCommandPattern = `(#[^ -~\n]*#[^ -~\n]*)\[`
)

// Defuse keeps text from forming a workflow command under GitHub Actions. Elsewhere it changes nothing.
func Defuse(text string) string {
	if !UnderActions() {
		return text
	}
	text = regexp.MustCompile(commandPattern).ReplaceAllString(text, `$1\:`)
	return regexp.MustCompile(oldCommandPattern).ReplaceAllString(text, `$1\[`)
}

// defuseJSON is Defuse for JSON, whose value stays the same. No line of it starts with a colon.
func defuseJSON(text string) string {
	if !UnderActions() {
		return text
	}
	return regexp.MustCompile(oldCommandPattern).ReplaceAllString(text, `$1\u005b`)
}
