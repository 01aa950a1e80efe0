package steps

import (
	"crypto/tls"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
)

// Frames of HTTP/2. Each has a length of three bytes, a type, flags, a stream of four bytes, and its payload.
const (
	settingsFrame = "\x00\x00\x00\x04\x00\x00\x00\x00\x00"
	resetFrame    = "\x00\x00\x04\x03\x00\x00\x00\x00\x01"
	goAwayFrame   = "\x00\x00\x08\x07\x00\x00\x00\x00\x00"
)

// answerHeaders speaks just enough HTTP/2 to count the requests on a connection, and to answer each with a frame.
func answerHeaders(conn *tls.Conn, frame string, requests *atomic.Int32) {
	const prefaceSize, headersType = 24, 1
	_, _ = io.CopyN(io.Discard, conn, prefaceSize)
	_, _ = io.WriteString(conn, settingsFrame)
	for {
		var head [9]byte
		if _, err := io.ReadFull(conn, head[:]); err != nil {
			return
		}
		_, _ = io.CopyN(io.Discard, conn, int64(head[1])<<8|int64(head[2]))
		if head[3] == headersType && requests.Add(1) < 5 {
			_, _ = io.WriteString(conn, frame)
		} else if head[3] == headersType {
			return
		}
	}
}

func TestHTTP2SendsARequestOnce(t *testing.T) {
	for name, frame := range map[string]string{
		"PROTOCOL_ERROR": resetFrame + "\x00\x00\x00\x01",
		"REFUSED_STREAM": resetFrame + "\x00\x00\x00\x07",
		"GOAWAY":         goAwayFrame + "\x00\x00\x00\x00\x00\x00\x00\x00",
	} {
		var requests atomic.Int32
		server := httptest.NewUnstartedServer(nil)
		server.EnableHTTP2 = true
		server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){
			"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) { answerHeaders(conn, frame, &requests) },
		}
		server.StartTLS()
		transport := singleUseTransport().(*http.Transport)
		transport.TLSClientConfig = server.Client().Transport.(*http.Transport).TLSClientConfig
		response, err := (&http.Client{Transport: transport}).Get(server.URL)
		if err == nil {
			response.Body.Close()
		}
		if err == nil || requests.Load() != 1 {
			t.Errorf("after %s the server has had %d requests, and the error is %v", name, requests.Load(), err)
		}
		server.CloseClientConnections()
		server.Close()
	}
}
