package main

import (
	"context"
	"database/sql"
	_ "embed"
	"encoding/json"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite"

	"github.com/fgc/fgc/durable"
	"github.com/fgc/fgc/durable/bind"
	"github.com/fgc/fgc/durable/compile"
	"github.com/fgc/fgc/durable/engine"
)

//go:embed steps.flow
var source []byte

// payload is what both hosts pass from step to step, as JSON.
type payload struct{ Left int }

// host runs one workflow of some steps to its end.
type host struct {
	run   func(steps int) error
	close func()
	// fsync is set for a host that flushes with fsync, the default of the SQLite driver, and not with fdatasync.
	fsync bool
}

// openFGC calls onStep, which may be nil, in each step.
func openFGC(dir, synchronous string, onStep func()) host {
	model := must(compile.Read("steps.flow", compile.Settings{}, func(string) ([]byte, error) { return source, nil }))
	handlers := bind.Registry{}
	handlers.Handle("Step", func(_ context.Context, call *durable.Call) (durable.Reply, error) {
		var p payload
		err := json.Unmarshal(call.Args["value"], &p)
		p.Left--
		if onStep != nil {
			onStep()
		}
		return durable.Reply{Output: must(json.Marshal(map[string]any{"more": p.Left > 0, "value": p}))}, err
	})
	e := must(engine.Open(dir, engine.Options{Handlers: handlers, Relaxed: synchronous == "NORMAL"}))
	return host{close: func() { e.Close() }, run: func(steps int) error {
		outcome, err := e.Start(context.Background(), model, engine.Request{Input: must(json.Marshal(payload{steps}))})
		if err == nil && outcome.Status != durable.Completed {
			err = fmt.Errorf("the run is %s: %s", outcome.Status, outcome.Reason)
		}
		return err
	}}
}

func workflow(ctx dbos.Context, p payload) (_ payload, err error) {
	for p.Left > 0 && err == nil {
		p, err = dbos.RunAsStep(ctx, func(context.Context) (payload, error) { return payload{p.Left - 1}, nil })
	}
	return p, err
}

// openDBOS has DBOS's own settings, but for synchronous and the number of connections, of which it takes 8.
func openDBOS(dir, synchronous string, connections int) host {
	db := must(sql.Open("sqlite", "file:"+filepath.ToSlash(filepath.Join(dir, "dbos.db"))+
		"?_txlock=immediate&_pragma=busy_timeout(5000)&_pragma=foreign_keys(ON)&_pragma=journal_mode(WAL)&_pragma=synchronous("+synchronous+")"+
		fmt.Sprintf("&_pragma=fullfsync(%t)", synchronous == "FULL")))
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	ctx := must(dbos.NewContext(context.Background(), dbos.Config{AppName: "steps", SQLiteSystemDB: db, Logger: slog.New(slog.DiscardHandler)}))
	dbos.RegisterWorkflow(ctx, workflow)
	must(0, dbos.Launch(ctx))
	return host{close: func() { must(0, dbos.Shutdown(ctx, time.Minute)) }, run: func(steps int) error {
		handle, err := dbos.RunWorkflow(ctx, workflow, payload{steps})
		if err == nil {
			_, err = handle.GetResult()
		}
		return err
	}}
}
