package standalone

import (
	"errors"
	"flag"
	"math"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/fgc/fgc/runtime/report"
)

// Options bounds a search and says what its report holds. The zero value explores everything on all cores.
type Options struct {
	Threads   int
	First     bool
	MaxStates int64
	MaxTime   time.Duration
	MaxMemory int64 // in bytes
	States    bool  // the whole state after each step of a trace
	Stats     bool  // the report's Effort
}

// BindCaps declares the flags that bound a search. fgc and a standalone explorer share them.
func (o *Options) BindCaps(flags *flag.FlagSet) {
	flags.Func("threads", "search on `N` threads (default: one for each core)", func(text string) error {
		n, err := strconv.Atoi(text)
		o.Threads = n
		if err != nil || n < 0 || n > maxThreads {
			return errors.New("want a whole number up to " + strconv.Itoa(maxThreads))
		}
		return nil
	})
	flags.Func("max-states", "stop, incomplete, after about `N` states, such as 50000 or 10M", func(text string) (err error) {
		o.MaxStates, err = parseAmount(text, 1000, "a positive number such as 50000 or 10M")
		return err
	})
	flags.Func("max-time", "stop, incomplete, after a `DURATION` such as 30s or 5m", func(text string) (err error) {
		o.MaxTime, err = time.ParseDuration(text)
		if err != nil || o.MaxTime <= 0 {
			return errors.New("want a positive duration such as 30s or 5m")
		}
		return nil
	})
	flags.Func("max-memory", "stop, incomplete, at a `SIZE` such as 512M or 8G (default: what the machine can spare)", func(text string) (err error) {
		size := strings.TrimSuffix(strings.TrimSuffix(strings.ToUpper(text), "B"), "I")
		o.MaxMemory, err = parseAmount(size, 1024, "a positive size such as 512M or 8G")
		return err
	})
}

const maxThreads = 1024

// BindReport declares the flags that say what the report of one search holds.
func (o *Options) BindReport(flags *flag.FlagSet) {
	flags.BoolVar(&o.First, "first", false, "stop at the first finding")
	flags.BoolVar(&o.States, "trace-states", false, "with --json, give the whole state after each step")
	flags.BoolVar(&o.Stats, "stats", false, "report the engine, threads, time and memory")
}

// parseAmount reads a number that may end in K, M, G or T, each a factor of step above the last.
func parseAmount(text string, step float64, want string) (int64, error) {
	scale := 1.0
	for i, unit := range []string{"K", "M", "G", "T"} {
		if number, ok := strings.CutSuffix(strings.ToUpper(text), unit); ok {
			text = number
			scale = math.Pow(step, float64(i+1))
			break
		}
	}
	n, err := strconv.ParseFloat(text, 64)
	n *= scale
	if err != nil || !(n >= 1 && n < 1<<62) {
		return 0, errors.New("want " + want)
	}
	return int64(n), nil
}

// Output says how a report is printed and what it means for the exit status.
type Output struct {
	JSON, Strict bool
	colour       string
}

// Bind declares the flags.
func (o *Output) Bind(flags *flag.FlagSet) {
	flags.BoolVar(&o.JSON, "json", false, "print one JSON object")
	flags.BoolVar(&o.Strict, "strict", false, "exit with status 1 on gaps too")
	flags.Func("color", "colour the text `WHEN`: auto, always or never (default auto)", func(text string) error {
		o.colour = text
		if text != "auto" && text != "always" && text != "never" {
			return errors.New("want auto, always or never")
		}
		return nil
	})
}

// Style is how text is to be printed to a file.
func (o *Output) Style(f *os.File) report.Style {
	auto := o.colour != "never" && os.Getenv("NO_COLOR") == "" && report.IsTerminal(f)
	return report.Style{Colour: auto || o.colour == "always"}
}

// Print writes a report to standard output, as JSON or as its text. Places in the text are put under dir.
func (o *Output) Print(data any, dir string, text func(report.Style) string) error {
	if o.JSON {
		return report.WriteJSON(os.Stdout, data)
	}
	style := o.Style(os.Stdout)
	style.Dir = dir
	_, err := os.Stdout.WriteString(text(style))
	return err
}
