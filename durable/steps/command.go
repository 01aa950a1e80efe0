package steps

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

func runCommand(ctx context.Context, in *invocation) (outcome, error) {
	args, err := in.commandLine()
	if err != nil {
		return outcome{}, err
	}
	input, err := json.Marshal(in.call)
	if err != nil {
		return outcome{}, refused(err)
	}
	timeout := in.arg("timeout").Duration
	limit := in.arg("max_bytes").Size
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	stdout := &capped{limit: limit, overflow: cancel}
	stderr := &capped{limit: 64 << 10, overflow: func() {}}
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir = cmp.Or(in.dir, filepath.Dir(in.Block.Ident.File.Name))
	cmd.Env = in.environment()
	cmd.Stdin = bytes.NewReader(append(input, '\n'))
	cmd.Stdout = stdout
	cmd.Stderr = stderr
	cmd.WaitDelay = time.Second // for a child that it leaves behind with the pipes open
	defer supervise(cmd)()
	if err := cmd.Start(); err != nil {
		return outcome{}, refused(err)
	}
	err = cmd.Wait()
	switch status := cmd.ProcessState.ExitCode(); {
	case stdout.overflowed:
		return outcome{}, fmt.Errorf("%s printed more than max_bytes, which is %d", args[0], limit)
	case status == 0:
		return readReply(args[0], stdout.text)
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return outcome{}, failed(fmt.Errorf("%s was killed after %v", args[0], timeout), binding.TimeoutMark)
	case status < 0 || ctx.Err() != nil:
		return outcome{}, fmt.Errorf("%s: %w", args[0], err)
	default:
		err = fmt.Errorf("%s: %w%s", args[0], err, in.connections.excerpt(stderr.text))
		return outcome{}, failed(err, fmt.Sprint("exit_", status), binding.ErrorMark)
	}
}

// commandLine renders each argument by itself, so that a value is never split, and is never taken for an option.
func (in *invocation) commandLine() (args []string, _ error) {
	for _, argument := range in.args["args"] {
		opensWithValue := false
		text, err := in.render(argument, func(before, text string) string {
			opensWithValue = opensWithValue || before == "" && text != ""
			return text
		})
		if err != nil {
			return nil, err
		}
		_, notNumber := strconv.ParseFloat(text, 64)
		if opensWithValue && strings.HasPrefix(text, "-") && notNumber != nil && !slices.Contains(args, "--") {
			return nil, refused(fmt.Errorf("the value %.60q would be taken for an option; put \"--\" before it", text))
		}
		args = append(args, text)
	}
	return args, nil
}

// environment is this process's, with the secrets of the block's connections and without the model's others
// or the audit log's key.
func (in *invocation) environment() []string {
	variables := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return name == "FGC_AUDIT_KEY" ||
			slices.ContainsFunc(in.Model.Connections, func(c *typecheck.Connection) bool { return c.Settings["secret"] == name })
	})
	for _, c := range in.connections {
		if c.value != "" {
			variables = append(variables, c.Secret+"="+c.value)
		}
	}
	return append(variables, "FGC_IDEMPOTENCY_KEY="+in.call.Key)
}

// readReply reads the JSON form of a durable.Reply. Nothing at all is a plain success.
func readReply(program string, text []byte) (result outcome, _ error) {
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte(diag.ByteOrderMark)))
	if len(text) == 0 {
		return result, nil
	}
	const form = `a reply is one object with any of "output", "mark", "fail", "message" and "data"`
	value, err := readJSON(text)
	if err != nil {
		return result, fmt.Errorf("%s printed something that is not JSON (%w); %s", program, err, form)
	}
	reply, ok := value.(*jinja.Dict)
	if !ok {
		return result, fmt.Errorf("%s printed %s; %s", program, jinja.TypeName(value), form)
	}
	texts := map[jinja.Value]*string{"mark": &result.mark, "fail": &result.fail, "message": &result.message}
	for key, value := range reply.All() {
		switch target := texts[key]; {
		case key == "output":
			result.output, result.hasOutput = value, true
		case key == "data":
			result.data, ok = value.(*jinja.Dict)
		case target != nil:
			*target, ok = value.(string)
		default:
			return result, fmt.Errorf("%s printed the key %q; %s", program, key, form)
		}
		if !ok && value != nil {
			return result, fmt.Errorf("%s printed %s as %q", program, jinja.TypeName(value), key)
		}
		ok = true
	}
	return result, nil
}

// capped keeps the start of what is written to it.
type capped struct {
	text       []byte
	limit      int
	overflow   func()
	overflowed bool
}

func (c *capped) Write(p []byte) (int, error) {
	room := c.limit - len(c.text)
	c.text = append(c.text, p[:min(room, len(p))]...)
	if len(p) > room {
		c.overflowed = true
		c.overflow()
	}
	return len(p), nil
}
