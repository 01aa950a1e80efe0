package liveness

// Most eventuallys hold for a simple reason. From the premise until the target one weak duty is owed without a
// break, and every way to discharge it arrives at the target (Lamport's rule WF1). That takes one sweep in the order
// of memory to see, where components take a walk all over it. The sweep gives up as soon as no duty is left that
// might do, which is usually within a few states.

// oneDutyHelps reports whether the eventually holds by that rule. If not, it may hold all the same.
func (p *pass) oneDutyHelps() bool {
	var helpful []duty
	var pending []uint32
	flags, first := p.flags, true
	for sweep := range uint32(len(flags)) {
		if flags[sweep]&target != 0 || flags[sweep]&(premise|waiting) == 0 {
			continue
		}
		for pending = append(pending, sweep); len(pending) > 0; {
			p.tick()
			state := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			edges := p.g.edges(state)
			debts := p.labels.weakDebts(state)
			if first {
				helpful, first = appendDuties(nil, debts), false
			}
			helpful = stillOwed(helpful, debts, func(i int) bool { return flags[edges[i].to]&target == 0 })
			if len(helpful) == 0 {
				return false
			}
			for _, e := range edges {
				if flags[e.to]&(target|premise|waiting) == 0 {
					// The sweep will come to a later state by itself.
					flags[e.to] |= waiting
					if e.to < sweep {
						pending = append(pending, e.to)
					}
				}
			}
		}
	}
	return true
}
