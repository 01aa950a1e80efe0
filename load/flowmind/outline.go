package flowmind

import "github.com/fgc/fgc/diag"

// Stop is a node or a branch as the YAML has it, for drawing.
type Stop struct {
	ID    string
	Step  string // empty for a branch
	Exits []Exit
}

// Exit is a way out of a Stop. To is an index, or End.
type Exit struct {
	To      int
	Label   string
	OnError bool
}

// End is where a run ends.
const End = -1

// Outline lists the nodes and branches of a file that has no errors, and gives the index of its entry.
func Outline(file *diag.File) (stops []Stop, entry int) {
	g := newDocument(file).graph()
	index := map[*vertex]int{nil: End}
	for i, v := range g.vertices {
		index[v] = i
	}
	for _, v := range g.vertices {
		stop := Stop{ID: v.id, Step: v.call.handler}
		onward := Exit{To: index[v.next]}
		for _, c := range v.cases {
			stop.Step, onward.Label = "", "default"
			stop.Exits = append(stop.Exits, Exit{To: index[c.next], Label: c.condition})
		}
		stop.Exits = append(stop.Exits, onward)
		if v.onError != nil {
			stop.Exits = append(stop.Exits, Exit{index[v.onError], "on_error", true})
		}
		stops = append(stops, stop)
	}
	return stops, index[g.entry]
}
