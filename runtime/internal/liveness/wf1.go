package liveness

// Most eventuallys hold for a simple reason. From the premise until the target one weak constraint is enabled without
// a break, and every edge that takes it arrives at the target (Lamport's rule WF1). That takes one sweep in the order
// of memory to see, where components take a walk all over it. The sweep gives up as soon as no constraint is left that
// might do, which is usually within a few states.

// holdsByWF1 reports whether the eventually holds by that rule. If not, it may hold all the same.
func (p *pass) holdsByWF1() bool {
	var helpful []constraint // those that meet the rule in every state so far
	var pending []uint32
	flags := p.flags
	first := true
	for sweep := range uint32(len(flags)) {
		if flags[sweep]&target != 0 || flags[sweep]&(premise|waiting) == 0 {
			continue
		}
		pending = append(pending, sweep)
		for len(pending) > 0 {
			p.tick()
			state := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			edges := p.g.edges(state)
			enabled := p.labels.weakIn(state)
			if first {
				helpful = appendConstraints(nil, enabled)
				first = false
			}
			missesTarget := func(i int) bool { return flags[edges[i].to]&target == 0 }
			helpful = keepStarved(helpful, enabled, missesTarget)
			if len(helpful) == 0 {
				return false
			}
			for _, e := range edges {
				if flags[e.to]&(target|premise|waiting) != 0 {
					continue
				}
				flags[e.to] |= waiting
				// The sweep will come to a later state by itself.
				if e.to < sweep {
					pending = append(pending, e.to)
				}
			}
		}
	}
	return true
}
