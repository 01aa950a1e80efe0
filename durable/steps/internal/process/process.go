// Package process runs a program together with every process that it starts. Run returns only when all of them have
// ended, and they do not outlive the caller.
package process

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"
)

// Program says what to run.
type Program struct {
	// Path is the program's file, and Args its whole command line.
	Path string
	Args []string
	Env  []string
	Dir  string
	// Lease, if set, is the path of a file that stays locked while any of the processes runs, even if the caller dies.
	Lease string
}

// Streams are a program's standard input, and the writers for what it prints.
type Streams struct {
	Input          []byte
	Stdout, Stderr io.Writer
}

// Result says how a program ended.
type Result struct {
	// Status is its exit status, unless a Signal ended it.
	Status int
	Signal string
	// Stopped says that something was still running when it had to be killed, and Lingered that this was not the
	// program itself.
	Stopped, Lingered bool
	// ChildSignal is the signal that killed a process which the program left behind, if not one that asks it to end.
	ChildSignal string
}

// StartError is the error of a program that certainly did not run.
type StartError struct{ error }

// pollInterval is the pause between two looks at processes whose end nothing announces.
const pollInterval = 10 * time.Millisecond

// Run runs a program, and kills all its processes if the context ends first.
func Run(ctx context.Context, program Program, streams Streams) (Result, error) {
	var files fileSet
	defer files.close()
	stdin, input := files.pipe()
	output, stdout := files.pipe()
	complaints, stderr := files.pipe()
	if files.err != nil {
		return Result{}, StartError{files.err}
	}
	go func() {
		_, _ = input.Write(streams.Input) // A program need not read its input.
		input.Close()
	}()
	var copying sync.WaitGroup
	var outputErr error
	copying.Go(func() { _, outputErr = io.Copy(streams.Stdout, output) })
	copying.Go(func() { _, _ = io.Copy(streams.Stderr, complaints) })

	result, err := runTree(ctx, program, [3]*os.File{stdin, stdout, stderr})
	stdout.Close()
	stderr.Close()

	// The pipes may have been handed to a server that runs apart from the program, as ssh does with a shared connection.
	stop := context.AfterFunc(ctx, func() {
		deadline := time.Now().Add(time.Second)
		_ = output.SetReadDeadline(deadline)
		_ = complaints.SetReadDeadline(deadline)
	})
	defer stop()
	copying.Wait()
	return result, errors.Join(err, outputErr)
}

// fileSet collects files to close, and the errors of opening them.
type fileSet struct {
	files []*os.File
	err   error
}

func (s *fileSet) pipe() (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	s.files = append(s.files, reader, writer)
	s.err = errors.Join(s.err, err)
	return reader, writer
}

func (s *fileSet) close() {
	for _, file := range s.files {
		file.Close() // It may be nil, or closed already.
	}
}
