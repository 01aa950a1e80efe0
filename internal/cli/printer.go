package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

// Printer prints a command's result as text or as JSON, whichever its flags ask for.
type Printer struct {
	standalone.Output
	// Progress is cleared before a result is printed.
	Progress *standalone.ProgressLine
}

// NewPrinter makes a printer whose progress line is on standard error.
func NewPrinter() *Printer {
	return &Printer{Progress: standalone.NewProgressLine(os.Stderr)}
}

// Finish prints a result and returns what ends the command with a status. Text goes to the given file. JSON goes to
// standard output, and is the fields of data, a struct, after the version of its schema.
func (p *Printer) Finish(to *os.File, status int, data any, text func(report.Style) string) error {
	p.Progress.Clear()
	if !p.JSON {
		_, err := io.WriteString(to, text(p.Style(to)))
		return ExitWith(status, err)
	}
	object, err := durable.Marshal(data)
	if err != nil {
		return err
	}
	var versioned json.RawMessage = fmt.Appendf(nil, `{"schema":%d,%s`, report.Version, object[1:])
	return ExitWith(status, report.WriteJSON(os.Stdout, versioned))
}

// PrintDiagnostics prints the problems of a model as text on standard error, or as JSON on standard output.
func PrintDiagnostics(output *standalone.Output, problems diag.List) error {
	if !output.JSON {
		PrintWarnings(output, problems)
		return nil
	}
	return PrintJSON(struct {
		Schema      int       `json:"schema"`
		Diagnostics diag.List `json:"diagnostics"`
	}{report.Version, problems})
}

// PrintWarnings prints problems as text on standard error, which leaves standard output to the command's result.
func PrintWarnings(output *standalone.Output, problems diag.List) {
	if len(problems) > 0 {
		fmt.Fprint(os.Stderr, Defuse(problems.Text(output.Style(os.Stderr).Colour)))
	}
}

// PrintText prints a report's text on standard output.
func PrintText(text string) error {
	_, err := os.Stdout.WriteString(Defuse(text))
	return err
}

// PrintJSON prints a report as one object on standard output.
func PrintJSON(data any) error {
	var text strings.Builder
	if err := report.WriteJSON(&text, data); err != nil {
		return err
	}
	_, err := os.Stdout.WriteString(defuseJSON(text.String()))
	return err
}
