package batch

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fgc/fgc/diag"
)

// MaxCombinations limits how many settings the sweeps may multiply to.
const MaxCombinations = 1000

// sweep has the values that -D gives each name.
type sweep map[string][]string

// parseSweep splits each value at its commas.
func parseSweep(defines map[string]string) (sweep, error) {
	s := sweep{}
	combinations := 1
	for _, name := range slices.Sorted(maps.Keys(defines)) {
		for value := range strings.SplitSeq(defines[name], ",") {
			value = strings.TrimSpace(value)
			if value == "" {
				return nil, fmt.Errorf("-D %s=%s has an empty value; want NAME=VALUE,VALUE", name, defines[name])
			}
			if slices.Contains(s[name], value) {
				return nil, fmt.Errorf("-D %s=%s has %s twice", name, defines[name], value)
			}
			s[name] = append(s[name], value)
			if combinations*len(s[name]) > MaxCombinations {
				return nil, fmt.Errorf("the sweeps of -D multiply to more than %d combinations", MaxCombinations)
			}
		}
		combinations *= len(s[name])
	}
	return s, nil
}

// isSweep reports whether any -D has several values.
func isSweep(defines map[string]string) bool {
	for _, value := range defines {
		if strings.Contains(value, ",") {
			return true
		}
	}
	return false
}

// combinations lists every choice of values for those of the names that are set. The last name varies fastest.
func (s sweep) combinations(names []string) []map[string]string {
	all := []map[string]string{{}}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if !slices.Contains(names, name) {
			continue
		}
		var longer []map[string]string
		for _, chosen := range all {
			for _, value := range s[name] {
				next := maps.Clone(chosen)
				next[name] = value
				longer = append(longer, next)
			}
		}
		all = longer
	}
	return all
}

// requireAmong refuses a -D that would change no model, since a misspelt one must not pass.
func (s sweep) requireAmong(names []string) error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if slices.Contains(names, name) {
			continue
		}
		advice := ""
		if near := diag.Nearest(name, names); near != "" {
			advice = "; did you mean " + near + "?"
		}
		return fmt.Errorf("-D %s: no model has a constant or id of that name%s", name, advice)
	}
	return nil
}
