package main

import "strings"

// model is one of the files in models/, at a size.
type model struct {
	name      string
	constants string // NAME=VALUE, separated by spaces
	states    int64
	// depth is SPIN's -m, which must exceed its depth-first stack.
	depth int
	// rumur says that there is a Murphi twin. There is a Promela one if depth is set.
	rumur bool
	// averaged says that the model counts in the geometric mean.
	averaged bool
}

var (
	twophase       = model{name: "twophase", constants: "N=9", states: 10_340_352, depth: 100_000, rumur: true}
	leasequeue     = model{name: "leasequeue", constants: "Jobs=4 Workers=3 Epochs=3", states: 14_230_368, depth: 100_000, rumur: true}
	outbox         = model{name: "outbox", constants: "Keys=3 Versions=2 Replicas=3 Depth=3", states: 6_539_490, depth: 100_000, rumur: true}
	outboxProgress = model{name: "outbox_progress", constants: outbox.constants, states: outbox.states}

	twophaseSmall  = model{name: "twophase", constants: "N=3", states: 288, depth: 10_000}
	twophaseMedium = model{name: "twophase", constants: "N=7", states: 296_448, depth: 10_000}
	twophaseHuge   = model{name: "twophase", constants: "N=11", states: 366_993_408}

	checkout        = model{name: "checkout", constants: "Orders=6 Stock=6", states: 24_368_750}
	checkoutReduced = model{name: "checkout", constants: checkout.constants, states: 93_002}

	contested = []model{
		twophase, leasequeue, outbox,
		{name: "rollout", constants: "Hosts=20 Surge=2 Holds=3", states: 7_328_236, depth: 10_000},
		{name: "dedupe", constants: "Clients=3 Requests=3 Capacity=5", states: 3_637_735, depth: 10_000},
		{name: "backfill", constants: "Rows=60000 Batch=3 Lag=3", states: 4_799_816, depth: 200_000},
		{name: "renewal", constants: "Domains=5 Renewals=2 Orders=4", states: 6_187_511, depth: 10_000},
		{name: "gather", constants: "Shards=4 Rounds=2 Asks=3 Answers=4", states: 8_900_328, depth: 10_000},
		{name: "allocator", constants: "Blocks=60000 Nodes=2 Size=3 Lag=2", states: 5_339_881, depth: 250_000},
		{name: "pipeline", constants: "Chains=4 Stages=4 Runners=4", states: 7_340_929, depth: 10_000},
		{name: "gossip", constants: "Nodes=4 Versions=3 Inbox=3", states: 4_822_433, depth: 10_000},
		{name: "compaction", constants: "Entries=40000 Kept=6 Every=4", states: 10_918_788, depth: 130_000},
		{name: "ingest", constants: "Stages=5 Depth=3 Records=40", states: 6_162_750, depth: 10_000, averaged: true},
		{name: "dispatch", constants: "Zones=5 Cars=4 Riders=5", states: 5_985_252, depth: 3_700_000, averaged: true},
		{name: "cron", constants: "Ticks=100000 Period=3 Term=4", states: 6_199_962, depth: 170_000, averaged: true},
	}
)

// defines spells the constants as fgc and SPIN both take them.
func (m model) defines() (flags []string) {
	for constant := range strings.FieldsSeq(m.constants) {
		flags = append(flags, "-D"+constant)
	}
	return flags
}
