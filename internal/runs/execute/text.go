package execute

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/engine"
	"github.com/fgc/fgc/runtime/report"
)

func inkOf(status durable.Status) report.Colour {
	return map[int]report.Colour{report.ExitPass: report.Green, report.ExitFail: report.Red, report.ExitIncomplete: report.Yellow}[ExitStatus(status)]
}

func clip(text string, most int) string {
	if runes := []rune(text[:min(len(text), 4*most+1)]); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

// RunText says how a run stands, and what can be done about it.
func RunText(s report.Style, run engine.Run) string {
	text := s.Paint(inkOf(run.Status), strings.ToUpper(string(run.Status))) + s.Paint(report.Plain, "  "+run.Flow+", run "+run.ID)
	if run.Instance != run.ID {
		text += s.Paint(report.Plain, ", instance "+run.Instance)
	}
	text += "\n"
	for line := range strings.Lines(run.Reason) {
		text += "  " + s.Paint(report.Plain, strings.TrimSuffix(line, "\n")) + "\n"
	}
	if run.Started.IsZero() {
		return text // a dry run, about which nothing can be done
	}
	resume := "fgc runs resume " + run.ID
	switch {
	case run.Status == engine.Interrupted, run.Status == durable.Frozen && (run.Key == "" || run.Freeze == durable.NotSent):
		text += s.Table("  ", [][]report.Cell{{{Colour: report.Cyan, Text: resume}, {Text: "to go on"}}})
	case run.Status == durable.Frozen:
		text += s.Table("  ", [][]report.Cell{
			{{Colour: report.Cyan, Text: resume + " --reply JSON"}, {Text: "if the call with the key " + run.Key + " went through"}},
			{{Colour: report.Cyan, Text: resume + " --retry"}, {Text: "if it did not"}},
			{{Colour: report.Cyan, Text: "fgc runs cancel " + run.ID}, {Text: "to give up"}},
		})
	}
	return text
}

// StandingText lists an instance's fields, and the head of its log.
func StandingText(s report.Style, standing engine.Standing) string {
	var rows [][]report.Cell
	for _, name := range slices.Sorted(maps.Keys(standing.State)) {
		rows = append(rows, []report.Cell{{Text: name + " = " + clip(string(standing.State[name]), 200)}})
	}
	if standing.OffModel {
		rows = append(rows, []report.Cell{{Colour: report.Yellow, Text: "The instance is off the model: the check does not cover what it does from here."}})
	}
	if standing.Head != "" {
		rows = append(rows, []report.Cell{{Colour: report.Dim, Text: "head " + standing.Head}})
	}
	return s.Table("  ", rows)
}

// OutcomeText is a run's entries if it has them, the runs that moved, and their instance.
func OutcomeText(s report.Style, outcome *engine.Outcome) string {
	text := RunText(s, outcome.Run)
	for _, reply := range outcome.Replies {
		encoded, _ := durable.Marshal(reply) // it came from the model
		text += "  " + s.Paint(report.Plain, "a possible reply: "+string(encoded)) + "\n"
	}
	for _, run := range outcome.Others {
		text += RunText(s, run)
	}
	return report.Paragraphs(EntriesText(s, outcome.Entries), text+StandingText(s, outcome.Standing))
}

// SignalledText says what came of a signal.
func SignalledText(s report.Style, result *engine.Signalled) string {
	text := s.Paint(report.Green, "SIGNALLED") + s.Paint(report.Plain, "  "+result.Action) + "\n"
	if result.Queued {
		text = s.Paint(report.Yellow, "QUEUED") + s.Paint(report.Plain, "  "+result.Action+" is fired once the call that it conflicts with has a result") + "\n"
	}
	for _, run := range result.Runs {
		text += RunText(s, run)
	}
	return text + StandingText(s, result.Standing)
}

// EntriesText is a line for each entry.
func EntriesText(s report.Style, entries []durable.Entry) string {
	var rows [][]report.Cell
	for _, e := range entries {
		rows = append(rows, []report.Cell{
			{Colour: report.Dim, Text: strconv.Itoa(e.Seq)}, {Text: strings.ReplaceAll(string(e.Kind), "_", " ")}, {Text: describeEntry(e)},
		})
	}
	return s.Table("  ", rows)
}

func describeEntry(e durable.Entry) string {
	parts := []string{e.Name + string(e.Status)}
	add := func(present bool, text string) {
		if present {
			parts = append(parts, text)
		}
	}
	short := func(value json.RawMessage) string { return clip(string(value), 100) }
	add(e.Args != nil, short(e.Args))
	add(e.Output != nil, "-> "+short(e.Output))
	add(e.Fail != "", "fails "+e.Fail)
	for _, mark := range e.Marks {
		add(mark != e.Fail, "marks "+mark)
	}
	for _, path := range slices.Sorted(maps.Keys(e.Writes)) {
		add(true, " "+path+" = "+short(e.Writes[path]))
	}
	add(e.Kind == durable.EntryCreated, fmt.Sprintf("model %.12s", e.Model))
	add(e.Attempt > 0, "key "+e.Key)
	add(e.Attempt > 1, "attempt "+strconv.Itoa(e.Attempt))
	add(e.Message != "", "("+clip(e.Message, 300)+")")
	return strings.TrimSpace(strings.Join(parts, " "))
}

// RunsText is a table of runs.
func RunsText(s report.Style, runs []engine.Run) string {
	if len(runs) == 0 {
		return "no runs\n"
	}
	var rows [][]report.Cell
	for _, run := range runs {
		if run.Instance == run.ID {
			run.Instance = ""
		}
		rows = append(rows, []report.Cell{
			{Text: run.ID}, {Colour: inkOf(run.Status), Text: string(run.Status)}, {Text: run.Model + "." + run.Flow}, {Text: clip(run.Instance, 40)},
			{Colour: report.Dim, Text: run.Started.Local().Format(time.DateTime)}, {Text: clip(run.Reason, 80)},
		})
	}
	return s.Table("", rows)
}

// VerifiedText is a line for each log that fails, or for the only one, and a count.
func VerifiedText(s report.Style, all []engine.Verified) (text string) {
	good := 0
	for _, v := range all {
		if v.Problem != "" {
			text += s.Paint(report.Red, "FAIL") + s.Paint(report.Plain, "  "+v.Instance+": "+v.Problem) + "\n"
			continue
		}
		good++
		if len(all) == 1 || v.OffModel {
			line := fmt.Sprintf("  %s: %d entries, head %s", v.Instance, v.Entries, v.Head)
			if v.HeadAt > 0 && v.HeadAt < v.Entries {
				line += fmt.Sprintf("; the head given vouches for the first %d", v.HeadAt)
			}
			if v.OffModel {
				line += "; it has left the model"
			}
			text += s.Paint(report.Green, "VERIFIED") + s.Paint(report.Plain, line) + "\n"
		}
	}
	if len(all) != 1 {
		text += fmt.Sprintf("%d of %s verified\n", good, report.Count(len(all), "log"))
	}
	return text
}
