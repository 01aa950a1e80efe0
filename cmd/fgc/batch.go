package main

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/internal/batch"
	"github.com/fgc/fgc/internal/cli/flagvalue"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/verify"
)

// batchFlags is what the commands that take files, folders and sweeps share.
type batchFlags struct {
	modelFlags
	sarif string
}

// bindBatch declares the flags of the source and the output, and makes the command take files and folders.
func (f *batchFlags) bindBatch(cmd *cobra.Command) {
	cmd.Args = func(cmd *cobra.Command, paths []string) error {
		if len(paths) == 0 {
			return usageError(cmd, errors.New("want at least one .flow file or folder"))
		}
		return nil
	}
	f.bindSource(cmd)
	f.bindOutput(cmd)
	cmd.Flags().Lookup("define").Usage += "; NAME=2,3 tries each value"
	cmd.Flags().Func("sarif", "also write the results to `FILE`, as SARIF", flagvalue.Name(&f.sarif))
}

// command loads each model. The caller adds what is done with it.
func (f *batchFlags) command() *batch.Command {
	if f.progress == nil {
		f.progress = standalone.NewProgressLine(os.Stderr)
	}
	return &batch.Command{
		Source: f.source, Search: f.search, Output: &f.output, Progress: f.progress,
		Load: verify.Load, SARIF: f.sarif, Version: version(),
	}
}

// onlyForOne refuses the named flags unless the command is for a single model.
func (f *batchFlags) onlyForOne(cmd *cobra.Command, paths []string, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) && !batch.IsSingle(paths, f.source.Defines) {
			return usageError(cmd, fmt.Errorf("--%s is for one model: name one file, and give each -D one value", name))
		}
	}
	return nil
}
