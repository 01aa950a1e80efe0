package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/assess/audit"
	"github.com/fgc/fgc/internal/render/page"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/verify"
)

// htmlFlag is --html, of the commands whose report can also be a page.
type htmlFlag struct{ path string }

func (h *htmlFlag) bind(cmd *cobra.Command, flags *modelFlags) {
	cmd.Flags().Func("html", "also write the report to `FILE`, as one page to step through", func(path string) error {
		h.path, flags.search.States = path, true
		if path == "" {
			return errors.New("want a file's name")
		}
		return nil
	})
}

func (h *htmlFlag) write(content page.Content) error {
	if h.path == "" {
		return nil
	}
	text, err := page.Render(content)
	if err != nil {
		return err
	}
	return content.Model.WriteOutput(h.path, text)
}

func (h *htmlFlag) writeAudit(model *verify.Model, a *audit.Audit) error {
	content := page.Content{Model: model, Report: a.Report}
	section := func(title, summary, text string) {
		if summary != "" || text != "" {
			content.Sections = append(content.Sections, page.Section{Title: title, Summary: summary, Text: text})
		}
	}
	a.Sections(report.Style{}, section)
	section("Confidence", "", a.ConfidenceText(report.Style{}))
	return h.write(content)
}
