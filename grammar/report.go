package grammar

import "github.com/fgc/fgc/diag"

// reporter collects the errors of one file.
type reporter struct {
	file   *diag.File
	errors diag.List
	// halted is set once a limit is passed; nothing more is read or reported.
	halted bool
}

// problem is an error that has just been reported, to which a fix or a note can be added.
type problem struct{ *diag.Diagnostic }

// unreported returns a problem that is in no list, so that a caller can add a fix without asking whether it was reported.
func unreported() problem { return problem{&diag.Diagnostic{}} }

func (r *reporter) span(start, end int) diag.Span {
	return diag.Span{File: r.file, Start: start, End: end}
}

func (r *reporter) spanOf(t Token) diag.Span { return r.span(t.Start, t.End()) }

// report adds an error, unless the last one is at the same place.
func (r *reporter) report(code diag.Code, span diag.Span, format string, args ...any) problem {
	count := len(r.errors)
	if r.halted || count > 0 && r.errors[count-1].Span.Start == span.Start {
		return unreported()
	}
	if count == MaxErrors {
		r.halted = true
		r.errors = append(r.errors, diag.Errorf(CodeTooManyErrors, span, "stopped after %d syntax errors", MaxErrors))
		return unreported()
	}
	r.errors = append(r.errors, diag.Errorf(code, span, format, args...))
	return problem{&r.errors[count]}
}

// halt reports an error after which nothing more is read.
func (r *reporter) halt(code diag.Code, span diag.Span, format string, args ...any) problem {
	reported := r.report(code, span, format, args...)
	r.halted = true
	return reported
}

func (p problem) advise(title string) { p.Fix = &diag.Fix{Title: title} }

func (p problem) edit(title string, span diag.Span, text string) {
	p.Fix = &diag.Fix{Title: title, Edits: []diag.Edit{{Span: span, Text: text}}}
}

// replace offers text in place of what the error points at.
func (p problem) replace(text string) { p.edit("write "+quote(text), p.Span, text) }
