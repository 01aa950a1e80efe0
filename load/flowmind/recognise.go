package flowmind

import (
	"regexp"

	"go.yaml.in/yaml/v4"
)

var (
	topKey  = regexp.MustCompile(`(?m)^\x{FEFF}?["']?(entry|nodes)["']?\s*:`)
	stepKey = regexp.MustCompile(`\bstep["']?\s*:`)
)

// IsFlow tells a flow from the other YAML in a repository. It has `entry` and `nodes` at the top, or one of them
// and a `step`. A flow with a mistake in it must still count, or it would be passed over in silence.
func IsFlow(content []byte) bool {
	top := map[string]bool{}
	var document map[string]yaml.Node
	if yaml.Unmarshal(content, &document) == nil {
		for key := range document {
			top[key] = true
		}
	} else {
		for _, match := range topKey.FindAllSubmatch(content, -1) {
			top[string(match[1])] = true
		}
	}
	if top["entry"] && top["nodes"] {
		return true
	}
	return (top["entry"] || top["nodes"]) && stepKey.Match(content)
}
