package lsp

import (
	"cmp"
	"path/filepath"
	"strings"

	"go.lsp.dev/protocol"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/typecheck"
)

func propertyVerdicts(model *typecheck.Model, r *report.Report) map[typecheck.Object]string {
	states := report.Count(r.States, "state")
	byName := map[string]string{}
	for _, property := range r.Properties {
		switch {
		case len(property.RestsOn) > 0:
			byName[property.Name] = property.Status + " · " + states + " · " + property.Proviso()
		case property.Status == report.Holds || property.Status == report.Fails:
			byName[property.Name] = property.Status + " · " + states
		case r.Stopped != "":
			byName[property.Name] = "incomplete · " + states + " · `fgc run` goes further"
		default:
			byName[property.Name] = "incomplete · " + states + " · another failure cut the search short"
		}
	}
	verdicts := map[typecheck.Object]string{}
	for _, property := range model.Properties {
		verdicts[property] = byName[property.Name]
	}
	return verdicts
}

func scenarioVerdict(played report.Scenario) string {
	states := " · " + report.Count(played.States, "state")
	why := " · " + strings.ReplaceAll(string(played.Status), "_", " ")
	switch {
	case played.Status == report.ScenarioPass:
		return "holds" + states
	case played.Status == report.ScenarioIncomplete:
		return "incomplete" + states
	case played.Status.Fails():
		return "fails" + states + why
	case played.Status == report.ExpectedViolationObserved:
		return "holds" + states + why
	}
	return "incomplete" + states + why
}

// codeLenses gives each property and scenario a lens for every open model that it is a part of.
func (s *server) codeLenses(params *protocol.CodeLensParams) []protocol.CodeLens {
	lenses := []protocol.CodeLens{}
	shown := s.document(params.TextDocument.URI)
	for _, d := range s.sortedDocuments() {
		if d.live == nil || shown == nil {
			continue
		}
		pending, suffix := "checking…", ""
		if d.live.done {
			pending = "incomplete · not explored"
		}
		if d != shown {
			suffix = " · in " + filepath.Base(d.file.Name)
		}
		for _, object := range append(objects(d.model.Properties), objects(d.model.Scenarios)...) {
			if at := s.locationOf(object.Declared().Ident.Span); at.URI == shown.uri {
				title := cmp.Or(d.live.verdicts[object], pending) + suffix
				lenses = append(lenses, protocol.CodeLens{Range: at.Range, Command: protocol.Command{Title: title}})
			}
		}
	}
	return lenses
}

func objects[T typecheck.Object](list []T) []typecheck.Object {
	all := make([]typecheck.Object, len(list))
	for i, object := range list {
		all[i] = object
	}
	return all
}
