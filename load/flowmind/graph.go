package flowmind

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// graph is a whole flow.
type graph struct {
	name     string
	at       diag.Span
	entry    *vertex
	vertices []*vertex
}

// vertex is a node, or a branch if it has cases. An edge to nil ends the run.
type vertex struct {
	id, comment string
	at          diag.Span
	call        call // of a node
	cases       []*branchCase
	next        *vertex // of a branch, the default
	onError     *vertex
}

type branchCase struct {
	at        diag.Span
	condition string
	call      call
	next      *vertex
}

func (v *vertex) successors() (successors []*vertex) {
	for _, c := range v.cases {
		successors = append(successors, c.next)
	}
	if v.onError != nil {
		successors = append(successors, v.onError)
	}
	return append(successors, v.next)
}

// graphReader gathers the vertices first, and ties the edges when it has them all.
type graphReader struct {
	*document
	graph
	byID  map[string]*vertex
	edges []edge
}

type edge struct {
	name   *yaml.Node
	target **vertex
}

func (d *document) graph() *graph {
	root := d.root()
	if root == nil {
		return nil
	}
	r := &graphReader{document: d, byID: map[string]*vertex{}}
	top := d.fields(root, "a flow", "name", "entry", "nodes", "branches")
	top.require("entry", "nodes")
	r.name = strings.TrimSuffix(filepath.Base(d.file.Name), filepath.Ext(d.file.Name))
	r.at = d.span(root)
	if name := top.scalar("name"); name != nil {
		r.name, r.at = name.Value, d.span(name)
	}
	r.link(top, "entry", &r.entry)
	for _, n := range top.list("nodes") {
		r.node(n)
	}
	for _, n := range top.list("branches") {
		r.branch(n)
	}
	r.tieEdges()
	return &r.graph
}

func (r *graphReader) link(f fields, key string, target **vertex) {
	if name := f.scalar(key); name != nil {
		r.edges = append(r.edges, edge{name, target})
	}
}

func (r *graphReader) declare(f fields) *vertex {
	v := &vertex{comment: f.node.HeadComment}
	id := f.scalar("id")
	if id == nil {
		return v
	}
	v.id, v.at = id.Value, r.span(id)
	if description := f.values["description"]; description != nil {
		v.comment = cmp.Or(description.Value, v.comment)
	}
	if first := r.byID[v.id]; first != nil {
		problem := r.errorf(typecheck.Duplicate, id, "the id `%s` is used twice", v.id)
		problem.Notes = []diag.Note{{Span: first.at, Message: "it is first used here"}}
		return v
	}
	r.byID[v.id] = v
	r.vertices = append(r.vertices, v)
	return v
}

func (r *graphReader) node(n *yaml.Node) {
	f := r.fields(n, "a node", "id", "step", "args", "next", "on_error")
	f.require("id", "step")
	v := r.declare(f)
	r.link(f, "next", &v.next)
	r.link(f, "on_error", &v.onError)
	if step := f.scalar("step"); step != nil {
		v.call = r.call(step, cmp.Or(f.values["args"], &yaml.Node{Kind: yaml.ScalarNode, Line: step.Line, Column: step.Column}))
		v.call.fails = v.call.fails || !isNull(f.values["on_error"])
	}
}

func (r *graphReader) branch(n *yaml.Node) {
	f := r.fields(n, "a branch", "id", "cases", "default")
	f.require("id")
	v := r.declare(f)
	r.link(f, "default", &v.next)
	v.call = call{at: v.at, handler: "noop"} // which is all that it does if it has no cases
	for _, n := range f.list("cases") {
		f := r.fields(n, "a case", "when", "next")
		c := &branchCase{}
		f.require("when")
		r.link(f, "next", &c.next)
		if when := f.scalar("when"); when != nil {
			c.at = r.span(when)
			c.condition = when.Value
			c.call = r.test(when)
		}
		v.cases = append(v.cases, c)
	}
}

func (r *graphReader) tieEdges() {
	const mostSuggestions = 20 // each one is a pass over the ids
	ids, unknown := slices.Collect(maps.Keys(r.byID)), 0
	for _, e := range r.edges {
		*e.target = r.byID[e.name.Value]
		if *e.target != nil {
			continue
		}
		problem := r.errorf(typecheck.Undefined, e.name, "no node or branch has the id `%s`", e.name.Value)
		unknown++
		if unknown <= mostSuggestions {
			if near := diag.Nearest(e.name.Value, ids); near != "" {
				problem.Fix = diag.Replace(problem.Span, near)
			}
		}
	}
}

// reach marks all that can be got to from start. nil, the end of the run, is a vertex like the others.
func reach(start *vertex, neighbours func(*vertex) []*vertex) map[*vertex]bool {
	reached := map[*vertex]bool{start: true}
	for queue := []*vertex{start}; len(queue) > 0; queue = queue[1:] {
		for _, v := range neighbours(queue[0]) {
			if !reached[v] {
				reached[v] = true
				queue = append(queue, v)
			}
		}
	}
	return reached
}

// predecessors has an entry for each edge out of a vertex that the entry leads to.
func (g *graph) predecessors() map[*vertex][]*vertex {
	predecessors := map[*vertex][]*vertex{g.entry: {nil}}
	reach(g.entry, func(v *vertex) []*vertex {
		if v == nil {
			return nil
		}
		for _, next := range v.successors() {
			predecessors[next] = append(predecessors[next], v)
		}
		return v.successors()
	})
	return predecessors
}

// maxCalls caps the nodes and cases that a run can reach. No more would compile, which takes far longer to find out.
const maxCalls = 10_000

func (d *document) checkSize(g *graph) {
	calls := 0
	for v := range g.predecessors() {
		if v != nil {
			calls += max(1, len(v.cases))
		}
	}
	if calls > maxCalls {
		const problem = "the flow has %d nodes and cases, and the limit is %d; split it into several flows"
		d.report(diag.Error, typecheck.TooLarge, g.at, problem, calls, maxCalls)
	}
}

// warnOfDeadEnds says early, and by name, what `fgc run` will report as gaps and as a failed goal.
func (d *document) warnOfDeadEnds(g *graph) {
	predecessors := g.predecessors()
	canEnd := reach(nil, func(v *vertex) []*vertex { return predecessors[v] })
	walk := map[*vertex]*vertex{} // for each vertex that cannot end, where the walk that first met it began
	for _, start := range g.vertices {
		if predecessors[start] == nil {
			d.report(diag.Warning, UnreachableNode, start.at, "nothing leads from the entry to `%s`", start.id)
		}
		if predecessors[start] == nil || canEnd[start] || walk[start] != nil {
			continue
		}
		v := start
		for ; walk[v] == nil; v = v.next {
			walk[v] = start
		}
		if walk[v] == start {
			d.report(diag.Warning, EndlessLoop, v.at, "the loop through `%s` can be left only by a step that fails the run", v.id)
		}
	}
}
