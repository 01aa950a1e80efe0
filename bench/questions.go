package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// question is a measurement other than the race with the peers.
type question struct {
	name   string
	answer func(*lab) (string, error)
}

var questions = []question{
	{"small", (*lab).smallModel},
	{"folder", (*lab).manyModels},
	{"build", (*lab).buildTime},
	{"in-process", (*lab).inProcess},
	{"threads", (*lab).twoThreads},
	{"graph", (*lab).graphProperties},
	{"symmetry", (*lab).symmetry},
	{"huge", (*lab).hugeModel},
	{"temporal", (*lab).temporalOverhead},
}

func (l *lab) smallModel() (string, error) {
	fromSource := func() (figure, error) {
		spin, err := l.spin(twophaseSmall, "-O0")
		if err != nil {
			return figure{}, err
		}
		took, err := spin.search()
		took.wall += spin.build
		return took, err
	}
	f, err := race(3*l.runs, l.fgc(twophaseSmall), fromSource)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d states from source to verdict: fgc %s, SPIN at -O0 %s, %.0fx",
		twophaseSmall.states, seconds(f[0].wall), seconds(f[1].wall), ratio(f[1].wall, f[0].wall)), nil
}

// manyModels runs a folder of copies of the small model, each under a name of its own.
func (l *lab) manyModels() (string, error) {
	const count = 200
	source, err := os.ReadFile(l.source(twophaseSmall, ".flow"))
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp(l.dir, "many")
	if err != nil {
		return "", err
	}
	for i := range count {
		name := fmt.Sprint("Copy", i)
		text := strings.Replace(string(source), "model TwoPhase", "model "+name, 1)
		if err := os.WriteFile(filepath.Join(folder, name+".flow"), []byte(text), 0o600); err != nil {
			return "", err
		}
	}
	f, err := race(3*l.runs, func() (figure, error) {
		took, output, err := l.execute(l.dir, l.environment(), "./fgc", "run", folder)
		if err == nil && !strings.Contains(string(output), fmt.Sprintf("%d models: %d passed", count, count)) {
			err = fmt.Errorf("fgc did not pass all %d models", count)
		}
		return took, err
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%d models of %d states in %s", count, twophaseSmall.states, seconds(f[0].wall)), nil
}

// buildTime builds models that no cache has seen, of some actions and of ten times as many.
func (l *lab) buildTime() (string, error) {
	const actions = 20
	build := func(actions int) trial {
		return func() (figure, error) {
			var text strings.Builder
			fmt.Fprintf(&text, "model M%d\nstate { n: 0..1000, seen: set[0..7], log: list[0..7, 4] }\n", time.Now().UnixNano())
			for i := range actions {
				fmt.Fprintf(&text, "action A%d(k: 0..7) when n == %d && len(log) < 4 { n += 1; seen.add(k); log.push(k) }\n", i, i)
			}
			text.WriteString("invariant Logged: forall k in log: k in seen\n")
			if err := os.WriteFile(filepath.Join(l.dir, "m.flow"), []byte(text.String()), 0o600); err != nil {
				return figure{}, err
			}
			took, _, err := l.execute(l.dir, l.environment(), "./fgc", "build", "m.flow", "-o", "explorer")
			return took, err
		}
	}
	if _, err := build(1)(); err != nil {
		return "", err
	}
	f, err := race(l.runs, build(actions), build(10*actions))
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("an explorer for %d actions in %s, and for %d in %s", actions, seconds(f[0].wall), 10*actions, seconds(f[1].wall)), nil
}

func (l *lab) inProcess() (string, error) {
	spin, err := l.spin(twophaseMedium, optimised...)
	if err != nil {
		return "", err
	}
	f, err := race(l.runs, l.fgc(twophaseMedium, "--engine=interpreted"), spin.search)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("twophase at %s: fgc %s, SPIN's search %s, %.2fx",
		twophaseMedium.constants, seconds(f[0].wall), seconds(f[1].wall), ratio(f[1].wall, f[0].wall)), nil
}

// entrant is a model, and more flags for fgc.
type entrant struct {
	model
	flag string
}

// raceCompiled races cached explorers.
func (l *lab) raceCompiled(runs int, entrants ...entrant) ([]figure, error) {
	var trials []trial
	for _, e := range entrants {
		flags := append(strings.Fields(e.flag), "--engine=compiled")
		if err := l.prepare(e.model, flags...); err != nil {
			return nil, err
		}
		trials = append(trials, l.fgc(e.model, flags...))
	}
	return race(runs, trials...)
}

func (l *lab) twoThreads() (string, error) {
	var answers []string
	for _, m := range []model{twophase, leasequeue, outbox} {
		f, err := l.raceCompiled(3*l.runs, entrant{m, "--threads=1"}, entrant{m, "--threads=2"})
		if err != nil {
			return "", err
		}
		answers = append(answers, fmt.Sprintf("%s %.2fx", m.name, ratio(f[0].wall, f[1].wall)))
	}
	return "two against one: " + strings.Join(answers, ", "), nil
}

func (l *lab) graphProperties() (string, error) {
	f, err := l.raceCompiled(l.runs, entrant{model: outboxProgress}, entrant{model: outbox})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("outbox_progress in %s and %d MB: %.1fx the time and %.1fx the memory of outbox",
		seconds(f[0].wall), f[0].peak/1e6, ratio(f[0].wall, f[1].wall), ratio(f[0].peak, f[1].peak)), nil
}

func (l *lab) symmetry() (string, error) {
	f, err := l.raceCompiled(l.runs, entrant{checkout, "--no-reduce"}, entrant{model: checkoutReduced})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("checkout at %s: %d states in %s, %.1f million a second; with symmetry %d in %s, %.0fx faster",
		checkout.constants, checkout.states, seconds(f[0].wall), rate(checkout, f[0]),
		checkoutReduced.states, seconds(f[1].wall), ratio(f[0].wall, f[1].wall)), nil
}

func (l *lab) hugeModel() (string, error) {
	f, err := l.raceCompiled(1, entrant{model: twophaseHuge}, entrant{model: twophase})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("twophase at %s: %d states in %s and %d MB, %.1f million a second, %.2f of the rate at %s",
		twophaseHuge.constants, twophaseHuge.states, seconds(f[0].wall), f[0].peak/1e6, rate(twophaseHuge, f[0]),
		rate(twophaseHuge, f[0])/rate(twophase, f[1]), twophase.constants), nil
}

// rate is in millions of states a second.
func rate(m model, f figure) float64 { return float64(m.states) / 1e6 / f.wall.Seconds() }
