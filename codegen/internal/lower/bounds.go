package lower

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fgc/fgc/ast"
	"github.com/fgc/fgc/runtime/machine"
	"github.com/fgc/fgc/typecheck"
)

// describeBounds records the constants, sizes and quotas under which the model is checked, for the report.
func (l *lowering) describeBounds() {
	bounds := machine.Bounds{Concurrency: l.model.Concurrency, Crashes: l.model.Crashes, Serial: l.model.Serial}
	for _, constant := range l.model.Consts {
		bounds.Constants = append(bounds.Constants, machine.Setting{Name: constant.Name, Value: formatConst(constant)})
	}
	for _, id := range l.model.IDs() {
		bounds.IDs = append(bounds.IDs, machine.Setting{Name: id.Name, Value: fmt.Sprint(id.Type.Count)})
	}
	for _, tr := range l.transitions {
		clauses := slices.Concat(
			quotaWords("limit", tr.Limit),
			quotaWords("concurrency", tr.Concurrency),
			quotaWords("budget", tr.Budget),
		)
		if len(clauses) > 0 && !l.facts.SwitchedOff(tr.When...) {
			bounds.Limits = append(bounds.Limits, machine.Setting{Name: tr.Name, Value: strings.Join(clauses, " ")})
		}
	}
	l.schema.Bounds = bounds
}

// formatConst is a constant's value as it is written in a model.
func formatConst(constant *typecheck.Const) string {
	if constant.Type.Kind == machine.Bool {
		return strconv.FormatBool(constant.Value != 0)
	}
	if constant.Type.Kind == machine.Enum {
		return constant.Type.Members[constant.Value]
	}
	return strconv.FormatInt(constant.Value, 10)
}

// quotaWords is a clause such as `limit 2 each`, word by word. It is empty for a nil quota.
func quotaWords(keyword string, quota *typecheck.Quota) []string {
	switch {
	case quota == nil:
		return nil
	case quota.Each:
		return []string{keyword, fmt.Sprint(quota.N), "each"}
	case quota.Aborts:
		return []string{keyword, fmt.Sprint(quota.N), "aborts"}
	default:
		return []string{keyword, fmt.Sprint(quota.N)}
	}
}

// describeAssumptions records what the model's intents assume, for the report.
func (l *lowering) describeAssumptions() {
	text := func(s *ast.StringLit) string {
		if s == nil {
			return ""
		}
		return s.Value
	}
	for _, intent := range l.model.Intents {
		for _, entry := range intent.Entries {
			if entry.Keyword == "assume" {
				l.schema.Assumptions = append(l.schema.Assumptions, machine.Assumption{
					Text: text(entry.Text), Because: text(entry.Because), Unless: text(entry.Unless),
				})
			}
		}
	}
}
