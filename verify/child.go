package verify

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
)

// runExplorer searches in a generated explorer. Closing its input asks it to stop and report, on every system.
func runExplorer(ctx context.Context, path string, options Options) (*report.Report, error) {
	var complaints strings.Builder
	child := exec.Command(path, standalone.PipedFlag)
	child.Stderr = &complaints
	in, inErr := child.StdinPipe()
	out, outErr := child.StdoutPipe()
	startErr := child.Start()
	if err := errors.Join(inErr, outErr, startErr); err != nil {
		return nil, fmt.Errorf("starting the explorer: %w", err)
	}
	err := json.NewEncoder(in).Encode(options.Options)
	ignoreContext := context.AfterFunc(ctx, func() { in.Close() })
	defer ignoreContext()

	var message standalone.Message
	decoder := json.NewDecoder(out)
	for err == nil && message.Report == nil {
		err = decoder.Decode(&message)
		if err == nil && message.Report == nil && message.Progress != nil {
			notify(options.Progress, *message.Progress)
		}
	}
	if err != nil {
		// It may be waiting to write what can no longer be read.
		out.Close()
		in.Close()
	}
	if exit := child.Wait(); exit != nil {
		err = exit
	}
	if err != nil {
		return nil, fmt.Errorf("the explorer gave no report: %w\n%s", err, strings.TrimSpace(complaints.String()))
	}
	return message.Report, nil
}
