package lsp

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
)

// maxMessageSize is far above the largest model, so that an editor can open any file and be told it is too large.
const maxMessageSize = 256 << 20

// readFrame returns the next message's body. jsonrpc2's own reader gives up at a bad header; this one skips
// whatever comes before the next Content-Length, and so finds its feet again.
func readFrame(in *bufio.Reader) ([]byte, error) {
	const header = "content-length:"
	for length := int64(-1); ; {
		line, err := in.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		line = bytes.ToLower(bytes.TrimSpace(line))
		if at := bytes.LastIndex(line, []byte(header)); at >= 0 {
			if length, err = strconv.ParseInt(string(bytes.TrimSpace(line[at+len(header):])), 10, 64); err != nil {
				length = -1
			}
		}
		switch {
		case len(line) > 0 || length < 0:
		case length > maxMessageSize:
			return nil, nil // It is answered as a malformed message, and its body skipped as noise.
		default:
			return io.ReadAll(io.LimitReader(in, length))
		}
	}
}

// send writes one message. Only the server's loop calls it. A client that has gone also closes the input.
func (s *server) send(message []byte) {
	_, _ = s.out.Write(append(fmt.Appendf(nil, "Content-Length: %d\r\n\r\n", len(message)), message...))
}

func (s *server) reply(id jsonrpc2.ID, result any, err error) {
	var encoded []byte
	if err == nil {
		encoded, err = protocol.Marshal(result)
	}
	if _, coded := errors.AsType[*jsonrpc2.Error](err); err != nil && !coded {
		err = jsonrpc2.NewError(jsonrpc2.Code(protocol.LSPErrorCodesRequestFailed), err.Error())
	}
	s.send(jsonrpc2.AppendResponse(nil, id, encoded, err))
}

func (s *server) notify(method string, params any) {
	if encoded, err := protocol.Marshal(params); err == nil {
		s.send(jsonrpc2.AppendNotification(nil, method, encoded))
	}
}

// ask sends a request whose answer does not matter.
func (s *server) ask(method string, params jsonrpc2.RawMessage) {
	s.asked++
	s.send(jsonrpc2.AppendCall(nil, jsonrpc2.NewNumberID(s.asked), method, params))
}

func (s *server) logError(problem any) {
	logged := &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: fmt.Sprint(problem)}
	s.notify(protocol.MethodWindowLogMessage, logged)
}
