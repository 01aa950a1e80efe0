package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/fgc/fgc/codegen"
	"github.com/fgc/fgc/internal/cli"
	"github.com/fgc/fgc/internal/gopackage"
	"github.com/fgc/fgc/runtime/report"
	"github.com/fgc/fgc/runtime/standalone"
	"github.com/fgc/fgc/verify"
)

func init() { register(newBuild) }

func newBuild() *cobra.Command {
	var flags modelFlags
	var options gopackage.Options
	var output, stage string
	var check bool
	cmd := &cobra.Command{
		Use:   "build FILE...",
		Short: "Generate a model's Go package, or a standalone explorer",
		Long: `Build writes a model as Go: its types, a Check function, an adapter interface for holding real code against it,
and a test that explores it and plays its scenarios. A FILE may be a glob.

With -o it compiles the model, with its constants and bounds, to a program that explores it and needs neither fgc
nor Go. That takes the caps and output flags of 'fgc run', and has the same exit statuses. GOOS and GOARCH
choose the system that it is for.

With --print-ir it writes no file, and prints the intermediate code that the model compiles to.`,
		Example: `  //go:generate go tool fgc build pay.flow
  fgc build --check '*.flow'
  fgc build pay.flow -D Orders=5 -o pay-explorer
  fgc build pay.flow --print-ir=flatten`,
		Args: func(cmd *cobra.Command, args []string) error {
			if output != "" || cmd.Flags().Changed("print-ir") || len(args) == 0 {
				return oneFile(cmd, args)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("print-ir") {
				return printIR(cmd, &flags, args[0], stage)
			}
			if output != "" {
				model, err := flags.load(args[0])
				if err != nil {
					return err
				}
				return model.WriteExplorer(standalone.Interruptible(), output)
			}
			// GOPACKAGE speaks of the folder in which go generate runs.
			if options.Package == "" && !cmd.Flags().Changed("dir") {
				options.Package = os.Getenv("GOPACKAGE")
			}
			options.Package = cmp.Or(options.Package, gopackage.PackageIn(options.Dir))
			if options.Package == "" {
				return cli.UsageError(cmd, errors.New("name the Go package with --package, or a standalone explorer with -o"))
			}
			return buildPackage(&flags, args, options, check)
		},
	}
	flags.bindSource(cmd)
	flags.bindNoReduce(cmd)
	set := cmd.Flags()
	set.StringVarP(&output, "output", "o", "", "write a standalone explorer to `FILE`")
	set.StringVar(&options.Package, "package", "", "`NAME` the Go package (default: $GOPACKAGE, or the one in the folder)")
	set.StringVar(&options.Dir, "dir", ".", "write the package in `FOLDER`")
	set.Func("prefix", "start each Go name with `TEXT`, which may be empty (default: the model's name)", func(text string) error {
		options.Prefix = &text
		return nil
	})
	set.BoolVar(&options.Handlers, "handlers", false, "add a typed interface for the handlers of extern blocks")
	set.BoolVar(&check, "check", false, "write nothing, and exit with status 1 if the package is out of date")
	set.StringVar(&stage, "print-ir", "", "print the intermediate code at a `STAGE`: "+strings.Join(codegen.Stages(), ", "))
	set.Lookup("print-ir").NoOptDefVal = codegen.Lowered
	cli.CompleteFlag(cmd, "print-ir", codegen.Stages()...)
	cmd.MarkFlagsMutuallyExclusive("output", "print-ir")
	for _, name := range []string{"package", "dir", "prefix", "handlers", "check"} {
		cmd.MarkFlagsMutuallyExclusive("output", name)
		cmd.MarkFlagsMutuallyExclusive("print-ir", name)
	}
	return cmd
}

func printIR(cmd *cobra.Command, flags *modelFlags, path, stage string) error {
	model, err := flags.load(path)
	if err != nil {
		return err
	}
	text, err := model.PrintIR(stage)
	if err != nil {
		return cli.UsageError(cmd, err)
	}
	_, err = fmt.Print(text)
	return err
}

func buildPackage(flags *modelFlags, patterns []string, options gopackage.Options, check bool) error {
	paths, err := gopackage.Expand(patterns)
	if err != nil {
		return err
	}
	var files []gopackage.File
	for _, path := range paths {
		model, err := flags.load(path)
		if err != nil {
			return err
		}
		more, err := gopackage.Generate(model, options)
		if bad, ok := errors.AsType[*verify.BadModel](err); ok {
			return exitWith(report.ExitBadInput, flags.printDiagnostics(bad.Diagnostics))
		}
		if err != nil {
			return err
		}
		files = append(files, more...)
	}
	stale, err := gopackage.Stale(files, options)
	if err != nil {
		return err
	}
	if !check {
		return gopackage.Write(stale)
	}
	for _, file := range stale {
		warn(fmt.Sprintf("%s is out of date; run `go generate`", file.Path))
	}
	if len(stale) > 0 {
		return exitStatus(report.ExitFail)
	}
	return nil
}
