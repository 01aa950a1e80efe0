package explore

// The graph takes edges only in order, and so from one thread. To keep the others busy, a round's edges are put aside,
// and the first task of the next round appends them.

// edges is a batch's part of the graph, as Graph.Append takes it.
type edges struct{ targets, tags []uint32 }

// takeEdges puts a round's edges aside. It copies nothing: each batch gets buffers that have been flushed in exchange.
func (s *search) takeEdges(batches []*batch) {
	if len(s.pendingEdges) > 0 {
		panic("explore: the last round's edges were not flushed")
	}
	pending := s.pendingEdges[:cap(s.pendingEdges)]
	for len(pending) < len(batches) {
		pending = append(pending, edges{})
	}
	for i, b := range batches {
		pending[i].targets, b.Numbers = b.Numbers, pending[i].targets
		pending[i].tags, b.tags = b.tags, pending[i].tags
	}
	s.pendingEdges = pending[:len(batches)]
}

// flushEdges appends to the graph the edges that were put aside.
func (s *search) flushEdges() {
	if len(s.pendingEdges) == 0 {
		return
	}
	for _, pending := range s.pendingEdges {
		s.graph.Append(pending.targets, pending.tags)
	}
	s.pendingEdges = s.pendingEdges[:0]
	// The budget takes a lock, so it is charged in large steps.
	const chargeEvery = 64 << 10
	if grown := s.graph.Bytes() - s.graphBytes; grown >= chargeEvery {
		s.graphBytes += grown
		s.reserve(grown)
	}
}
