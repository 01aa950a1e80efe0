package main

import (
	"fmt"
	"regexp"
	"strings"
)

// go test prints a benchmark's own figures in the order of their units' names.
var overheadLine = regexp.MustCompile(`calls=(\d+)/at_once=(\d+)\S*\s+(\d+)\s+(\S+) %margin\s+(\S+) %overhead\s+(\S+) ms/by-hand\s+(\S+) ms/fgc\s+(\d+)\S* stalled`)

// temporalOverhead runs the benchmark of temporal/, which lives there to keep Temporal's SDK out of this module.
func (l *lab) temporalOverhead() (string, error) {
	_, output, err := l.execute("..", nil, "bash", ".ci/temporal.sh", ".", "-run", "^$", "-bench", "Overhead", "-benchtime", fmt.Sprint(15*l.runs, "s"))
	if err != nil {
		return "", err
	}
	rows := overheadLine.FindAllStringSubmatch(string(output), -1)
	if len(rows) == 0 {
		return "", fmt.Errorf("the benchmark of temporal/ gave no figures:\n%s", output)
	}
	var table strings.Builder
	table.WriteString("a flow against a workflow written by hand\n\n| Calls | Runs at once | Rounds | Stalled | By hand | fgc | Overhead | Margin |\n|---|---|---|---|---|---|---|---|")
	for _, r := range rows {
		fmt.Fprintf(&table, "\n| %s | %s | %s | %s | %s ms | %s ms | %s%% | %s |", r[1], r[2], r[3], r[8], r[6], r[7], r[5], r[4])
	}
	return table.String(), nil
}
