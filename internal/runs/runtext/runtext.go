// Package runtext formats runs, their logs and the verdicts on those for people, whichever host has them.
package runtext

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/host"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/runtime/report"
)

// Formatter formats runs for one program, so that what it prints can be pasted into that program's commands.
type Formatter struct {
	Style report.Style
	// ManagementPath is what a user types before "resume" or "cancel".
	ManagementPath string
	// ByInstance says that the commands take a run's instance, as "Model/name", before its id.
	ByInstance bool
}

// ExitStatus is 0 for a run that has completed, 3 for one that may yet, and otherwise 1.
func ExitStatus(status durable.Status) int {
	switch {
	case status == durable.Completed:
		return report.ExitPass
	case status.Ended() || status == durable.Frozen:
		return report.ExitFail
	}
	return report.ExitIncomplete
}

func statusCell(status durable.Status) report.Cell {
	switch ExitStatus(status) {
	case report.ExitPass:
		return report.Cell{Colour: report.Green, Text: string(status)}
	case report.ExitFail:
		return report.Cell{Colour: report.Red, Text: string(status)}
	}
	return report.Cell{Colour: report.Yellow, Text: string(status)}
}

// headline formats a coloured word in capitals, and its subject.
func (f Formatter) headline(word report.Cell, subject string) string {
	return f.Style.Paint(word.Colour, strings.ToUpper(word.Text)) + f.Style.Paint(report.Plain, "  "+subject) + "\n"
}

// detail formats a line under a headline.
func (f Formatter) detail(line string) string {
	return "  " + f.Style.Paint(report.Plain, line) + "\n"
}

// Runs says of each run how it stands, and what can be done about it.
func (f Formatter) Runs(runs []host.Run) string {
	var text strings.Builder
	for _, run := range runs {
		text.WriteString(f.run(run))
	}
	return text.String()
}

func (f Formatter) run(run host.Run) string {
	subject := run.Flow + ", run " + run.ID
	if f.ByInstance {
		subject += ", instance " + run.FullInstance()
	} else if run.Instance != run.ID {
		subject += ", instance " + run.Instance
	}
	text := f.headline(statusCell(run.Status), subject)
	for line := range strings.Lines(run.Reason) {
		text += f.detail(strings.TrimSuffix(line, "\n"))
	}
	return text + f.advice(run)
}

// advice lists the commands that get a run going again.
func (f Formatter) advice(run host.Run) string {
	isDryRun := run.Started.IsZero()
	if isDryRun || run.Status != host.Interrupted && run.Status != durable.Frozen {
		return ""
	}
	target := run.ID
	if f.ByInstance {
		target = shellWord(run.FullInstance()) + " " + run.ID
	}
	row := func(verb, flags, when string) []report.Cell {
		return []report.Cell{{Colour: report.Cyan, Text: f.ManagementPath + " " + verb + " " + target + flags}, {Text: when}}
	}
	needsAnswer := run.Status == durable.Frozen && run.Call != "" && run.Freeze != durable.NotSent
	if !needsAnswer {
		return f.Style.Table("  ", [][]report.Cell{row("resume", "", "to go on")})
	}
	return f.Style.Table("  ", [][]report.Cell{
		row("resume", " --reply JSON --call "+run.Call, "if the call with the key "+run.Key+" went through"),
		row("resume", " --retry --call "+run.Call, "if it did not"),
		row("cancel", "", "to give up"),
	})
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// shellWord quotes an instance's name for a POSIX shell. The name comes from a run's input, and must stay text.
func shellWord(name string) string {
	if plainWord.MatchString(name) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}

// standing lists an instance's fields, and the head of its log.
func (f Formatter) standing(standing host.Standing) string {
	var rows [][]report.Cell
	for _, name := range slices.Sorted(maps.Keys(standing.State)) {
		value := machine.Shorten(string(standing.State[name]), 200)
		rows = append(rows, []report.Cell{{Text: name + " = " + value}})
	}
	if standing.OffModel {
		const warning = "The instance is off the model: the check does not cover what it does from here."
		rows = append(rows, []report.Cell{{Colour: report.Yellow, Text: warning}})
	}
	if standing.Head != "" {
		rows = append(rows, []report.Cell{{Colour: report.Dim, Text: "head " + standing.Head}})
	}
	return f.Style.Table("  ", rows)
}

// Outcome formats a run's entries if it has them, the runs that moved, and their instance.
func (f Formatter) Outcome(outcome *host.Outcome) string {
	text := f.run(outcome.Run)
	for _, reply := range outcome.Replies {
		encoded, _ := durable.Marshal(reply) // A reply that comes from the model is valid JSON.
		text += f.detail("a possible reply: " + string(encoded))
	}
	text += f.Runs(outcome.Others) + f.standing(outcome.Standing)
	return report.Paragraphs(Entries(f.Style, outcome.Entries), text)
}

// Signalled says what came of a signal.
func (f Formatter) Signalled(result *host.Signalled) string {
	text := f.headline(report.Cell{Colour: report.Green, Text: "signalled"}, result.Action)
	if result.Queued {
		subject := result.Action + " is fired once the call that it conflicts with has a result"
		text = f.headline(report.Cell{Colour: report.Yellow, Text: "queued"}, subject)
	}
	if result.Repeated {
		text += f.detail("The signal had come before, with this request key, and counts once.")
	}
	return text + f.Runs(result.Runs) + f.standing(result.Standing)
}

// Table formats a row for each run. A row begins with the arguments by which commands name the run.
func (f Formatter) Table(runs []host.Run) string {
	if len(runs) == 0 {
		return "no runs\n"
	}
	var rows [][]report.Cell
	for _, run := range runs {
		var row []report.Cell
		status := statusCell(run.Status)
		if f.ByInstance {
			row = []report.Cell{{Text: run.FullInstance()}, {Text: run.ID}, status, {Text: run.Flow}}
		} else {
			instance := machine.Shorten(run.Instance, 40)
			if run.Instance == run.ID {
				instance = ""
			}
			row = []report.Cell{{Text: run.ID}, status, {Text: run.Model + "." + run.Flow}, {Text: instance}}
		}
		started := report.Cell{Colour: report.Dim, Text: run.Started.Local().Format(time.DateTime)}
		rows = append(rows, append(row, started, report.Cell{Text: machine.Shorten(run.Reason, 80)}))
	}
	return f.Style.Table("", rows)
}

// Verified formats a line for the only log, or else a line for each that needs attention, and a count.
func (f Formatter) Verified(logs []host.Verified) string {
	text := ""
	verified := 0
	for _, log := range logs {
		switch {
		case log.Problem != "":
			text += f.headline(report.Cell{Colour: report.Red, Text: "fail"}, log.Instance+": "+log.Problem)
		case log.Missing > 0:
			subject := fmt.Sprintf("%s: Temporal no longer has the first %d of its %d entries; head %s",
				log.Instance, log.Missing, log.Entries, log.Head)
			text += f.headline(report.Cell{Colour: report.Yellow, Text: "partly verified"}, subject)
		default:
			verified++
			if len(logs) == 1 || log.OffModel {
				text += f.headline(report.Cell{Colour: report.Green, Text: "verified"}, describeLog(log))
			}
		}
	}
	if len(logs) != 1 {
		text += fmt.Sprintf("%d of %s verified\n", verified, report.Count(len(logs), "log"))
	}
	return text
}

func describeLog(log host.Verified) string {
	text := fmt.Sprintf("%s: %d entries, head %s", log.Instance, log.Entries, log.Head)
	if log.HeadAt > 0 && log.HeadAt < log.Entries {
		text += fmt.Sprintf("; the head given vouches for the first %d", log.HeadAt)
	}
	if log.OffModel {
		text += "; it has left the model"
	}
	return text
}

// Migrated formats a line for each instance that a migration changed or could not, and a count of the rest.
func (f Formatter) Migrated(all []host.Migrated) string {
	text := ""
	unchanged := 0
	for _, one := range all {
		switch one.Result {
		case host.Moved, host.Retired:
			text += f.headline(report.Cell{Colour: report.Green, Text: string(one.Result)}, one.Instance)
		case host.Refused:
			text += f.headline(report.Cell{Colour: report.Red, Text: string(one.Result)}, one.Instance+": "+one.Problem)
		case host.Unchanged:
			unchanged++
		}
	}
	if unchanged > 0 || text == "" {
		text += report.Count(unchanged, "instance") + " needed no change\n"
	}
	return text
}
