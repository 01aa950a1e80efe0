package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/fgc/fgc/diag"
)

const maxLine = sdk.DefaultMaxLineLength

// lines stands between a client and the SDK, which ends the session at the first line that it cannot decode. Such a
// line gets a JSON-RPC error here, and the SDK never sees it.
type lines struct {
	in      *bufio.Reader
	pending []byte // of a good line, what the SDK has yet to read
	writing sync.Mutex
	out     io.Writer
}

func lineTransport(in io.Reader, out io.Writer) sdk.Transport {
	l := &lines{in: bufio.NewReader(in), out: out}
	return &sdk.IOTransport{Reader: l, Writer: l, MaxLineLength: -1}
}

func (l *lines) Close() error { return nil }

// Write takes one whole message, so an error's line never lands inside another.
func (l *lines) Write(message []byte) (int, error) {
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.out.Write(message)
}

func (l *lines) Read(p []byte) (int, error) {
	for len(l.pending) == 0 {
		line, tooLong, err := l.next()
		if len(line) == 0 && !tooLong {
			if err != nil {
				return 0, err
			}
		} else if fault := faultIn(line, tooLong); fault == nil {
			l.pending = append(line, '\n')
		} else if err := l.refuse(line, fault); err != nil {
			return 0, err
		}
	}
	n := copy(p, l.pending)
	l.pending = l.pending[n:]
	return n, nil
}

// next reads a line to its end, and keeps nothing of one that is too long.
func (l *lines) next() (line []byte, tooLong bool, _ error) {
	for {
		part, err := l.in.ReadSlice('\n')
		line = append(line, part...)
		if tooLong || len(line) > maxLine {
			line, tooLong = line[:0], true
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.TrimSpace(bytes.TrimPrefix(line, []byte(diag.ByteOrderMark))), tooLong, err
		}
	}
}

func faultIn(line []byte, tooLong bool) *jsonrpc.Error {
	if tooLong {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("the line is longer than %d MiB", maxLine>>20)}
	} else if err := json.Unmarshal(line, new(json.RawMessage)); err != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON: " + err.Error()}
	} else if line[0] != '{' {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "a line must be one JSON-RPC object, and not a batch"}
	} else if _, err := jsonrpc.DecodeMessage(line); err != nil {
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the line is no JSON-RPC message: " + err.Error()}
	}
	return nil
}

func (l *lines) refuse(line []byte, fault *jsonrpc.Error) error {
	var request struct {
		ID json.RawMessage `json:"id"`
	}
	if json.Unmarshal(line, &request) != nil || bytes.IndexAny(request.ID, "{[tf") == 0 {
		request.ID = nil // an id is a string or a number
	}
	reply, err := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": request.ID, "error": fault})
	if err == nil {
		_, err = l.Write(append(reply, '\n'))
	}
	return err
}
