package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
)

//go:embed pushes.flow
var pushesSource []byte

// asAnArrayGrows is at NORMAL, so that waiting for the disk hides no growth.
func asAnArrayGrows() {
	counts := [2]int{1000, 10_000}
	var running, verifying, sizes [2][]float64
	for range *turns {
		for i, count := range counts {
			cost := push(count)
			running[i] = append(running[i], cost.run.Seconds())
			verifying[i] = append(verifying[i], cost.verify.Seconds())
			sizes[i] = append(sizes[i], float64(cost.bytes)/1e6)
		}
	}
	fmt.Println("| pushes of 1 kB | 1,000 | 10,000 | ratio |\n|---|--:|--:|--:|")
	row := func(what string, figures [2][]float64) {
		few := median(figures[0])
		many := median(figures[1])
		fmt.Printf("| %s | %.2f | %.2f | %.1fx |\n", what, few, many, many/few)
	}
	row("the run, s", running)
	row("verifying it, s", verifying)
	row("the store, MB", sizes)
}

type pushCost struct {
	run, verify time.Duration
	bytes       int64
}

// push measures one run in a new store.
func push(count int) (cost pushCost) {
	read := func(string) ([]byte, error) { return pushesSource, nil }
	model := must(compile.Read("pushes.flow", compile.Settings{}, read))
	handlers := bind.Registry{}
	handlers.Handle("Step", func(_ context.Context, call *durable.Call) (durable.Reply, error) {
		more := strconv.AppendBool(nil, call.Number < count)
		element := fmt.Appendf(nil, `"%0998d"`, call.Number)
		return durable.Reply{Output: more, Data: map[string]json.RawMessage{"log": element}}, nil
	})
	dir := folder()
	defer os.RemoveAll(dir)
	e := must(engine.Open(dir, engine.Options{Handlers: handlers, Relaxed: true}))

	start := time.Now()
	outcome := must(e.Start(context.Background(), model, engine.Request{}))
	cost.run = time.Since(start)

	start = time.Now()
	verified := must(e.Verify(outcome.ID, ""))
	cost.verify = time.Since(start)

	if len(outcome.State["log"]) != count*1001+1 || verified.Problem != "" {
		log.Panicf("the run is %s, with an array of %d bytes: %s", outcome.Status, len(outcome.State["log"]), verified.Problem)
	}
	must(0, e.Close())
	cost.bytes = must(os.Stat(filepath.Join(dir, engine.DatabaseFile))).Size()
	return cost
}
