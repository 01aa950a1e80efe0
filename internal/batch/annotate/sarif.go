package annotate

import (
	"bytes"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fgc/fgc/runtime/report"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type object = map[string]any

// SARIF is the notes as a SARIF 2.1.0 log. Successful says that every model could be loaded and run.
func (n *Notes) SARIF(version string, successful bool) ([]byte, error) {
	var ids []string
	rules := []object{}
	results := []object{}
	for _, note := range n.list {
		if !slices.Contains(ids, note.rule) {
			ids = append(ids, note.rule)
			description := strings.NewReplacer("_", " ", "-", " ").Replace(note.rule)
			rules = append(rules, object{"id": note.rule, "shortDescription": message(description)})
		}
		results = append(results, note.result(slices.Index(ids, note.rule)))
	}
	run := object{
		"tool":        object{"driver": object{"name": "fgc", "version": version, "rules": rules}},
		"invocations": []object{{"executionSuccessful": successful}},
		"columnKind":  "unicodeCodePoints",
		"results":     results,
	}
	var log bytes.Buffer
	err := report.WriteJSON(&log, object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{run}})
	return log.Bytes(), err
}

func (n note) result(ruleIndex int) object {
	result := object{
		"ruleId":    n.rule,
		"ruleIndex": ruleIndex,
		"level":     n.severity,
		"message":   message(n.message()),
		"locations": []object{{"physicalLocation": n.physical()}},
	}
	var related, steps []object
	for i, remark := range n.related {
		location := remark.location()
		location["id"] = i + 1 // The schema wants no two to be equal.
		related = append(related, location)
	}
	if related != nil {
		result["relatedLocations"] = related
	}
	for i, remark := range n.trace {
		steps = append(steps, object{"location": remark.location(), "executionOrder": i + 1})
	}
	if steps != nil {
		// All runs share one thread flow, since viewers show each apart, which would hide the interleaving.
		result["codeFlows"] = []object{{"threadFlows": []object{{"locations": steps}}}}
	}
	return result
}

func (r remark) location() object {
	return object{"physicalLocation": r.physical(), "message": message(report.Harmless(r.text))}
}

func (p place) physical() object {
	region := object{"startLine": p.line}
	if p.column > 0 {
		region["startColumn"] = p.column
	}
	if p.endLine > 0 {
		region["endLine"] = p.endLine
		region["endColumn"] = p.endColumn
	}
	uri := url.URL{Path: filepath.ToSlash(p.path)}
	artifact := object{}
	if filepath.IsAbs(p.path) {
		uri.Scheme = "file"
		uri.Path = "/" + strings.TrimPrefix(uri.Path, "/")
	} else {
		artifact["uriBaseId"] = "%SRCROOT%"
	}
	artifact["uri"] = uri.String()
	return object{"artifactLocation": artifact, "region": region}
}

// Even in plain text SARIF reads {0} as a placeholder and [text](target) as a link.
var escapeText = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func message(text string) object { return object{"text": escapeText.Replace(text)} }
