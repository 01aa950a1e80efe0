package steps

import (
	"compress/gzip"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
)

func runHTTPGet(ctx context.Context, in *invocation) (outcome, error) {
	timeout := in.arg("timeout").Duration
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := in.request(ctx)
	if err != nil {
		return outcome{}, err
	}
	x := &exchange{invocation: in, first: request}
	value, status, err := x.fetch()
	if err == nil {
		return giving(value), nil
	}
	marks := []string{binding.ErrorMark}
	if errors.Is(err, context.DeadlineExceeded) {
		marks = []string{binding.TimeoutMark, binding.ErrorMark}
		err = fmt.Errorf("no answer within %v", timeout)
	}
	err = fmt.Errorf("GET %s: %w", request.URL.Redacted(), err)
	switch {
	case status != 0:
		return outcome{}, x.statusFailure(err, status)
	case x.sent.Load():
		return outcome{}, unsure(err, marks...)
	}
	return outcome{}, failed(notMade{err}, marks...)
}

// statusFailure is the failure for an answer that is no success. A model that names the status says what it means.
// As a mere error it is clean only if it says that the request was turned down.
func (x *exchange) statusFailure(err error, status int) error {
	exact := fmt.Sprint("status_", status)
	turnedDown := status/100 == 4 || status == http.StatusNotImplemented || status == http.StatusServiceUnavailable
	if turnedDown && !x.handled {
		return failed(err, exact, binding.ErrorMark)
	}
	return &failure{error: err, marks: []string{exact}, unsureMarks: []string{binding.ErrorMark}}
}

func (in *invocation) request(ctx context.Context) (*http.Request, error) {
	address, err := in.render(in.arg("url"), escapeForURL)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, strings.TrimSpace(address), nil)
	if err != nil {
		return nil, refused(err)
	}
	if err := in.checkAddress(request.URL); err != nil {
		return nil, refused(fmt.Errorf("the address %.200s %w", request.URL.Redacted(), err))
	}
	request.URL.RawQuery = encodeStrays(request.URL.RawQuery)
	given := http.Header{}
	for _, header := range in.args["headers"] {
		value, err := in.render(header, nil)
		if err != nil {
			return nil, err
		}
		given.Add(header.Text, value)
	}
	request.Header = in.ownHeaders()
	maps.Copy(request.Header, given)
	request.Header.Set("Accept-Encoding", readableEncodings(request.Header.Values("Accept-Encoding")))
	if host := given.Get("Host"); host != "" {
		request.Host = host
	}
	return request, nil
}

// ownHeaders are those of a request whose binding sets none.
func (in *invocation) ownHeaders() http.Header {
	return http.Header{
		"Accept": {"application/json"}, "Accept-Encoding": {"gzip"}, "User-Agent": {"fgc"},
		"Idempotency-Key": {in.call.Key},
	}
}

// readableEncodings leaves out of Accept-Encoding what decoded cannot read.
func readableEncodings(values []string) string {
	var readable []string
	for offer := range strings.SplitSeq(strings.Join(values, ","), ",") {
		name, _, _ := strings.Cut(strings.ToLower(offer), ";")
		if slices.Contains([]string{"gzip", "deflate", "identity"}, strings.TrimSpace(name)) {
			readable = append(readable, strings.TrimSpace(offer))
		}
	}
	if readable == nil {
		return "identity"
	}
	return strings.Join(readable, ", ")
}

// escapeForURL keeps a value inside the part of the address where it stands. One that opens the address is the
// base, and is taken as it is; one in the host may have a port.
func escapeForURL(before, text string) string {
	if strings.TrimSpace(before) == "" {
		return text
	}
	escaped := jinja.PercentEncode(text)
	if scheme, host, _ := strings.Cut(before, "://"); host == "" && scheme != before {
		return strings.NewReplacer("%3A", ":", "%5B", "[", "%5D", "]").Replace(escaped)
	}
	return escaped
}

// encodeStrays escapes the spaces and non-ASCII text that people write in a query. net/url does so only for a path.
func encodeStrays(query string) string {
	var out strings.Builder
	for _, c := range []byte(query) {
		if c <= ' ' || c > '~' {
			fmt.Fprintf(&out, "%%%02X", c)
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

func (in *invocation) checkAddress(u *url.URL) error {
	switch {
	case u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return errors.New("does not start with http:// or https:// and a host")
	case slices.ContainsFunc(strings.Split(u.Path, "/"), func(part string) bool { return part == "." || part == ".." }):
		return errors.New("has `.` or `..` in its path") // servers resolve these even when they are escaped
	}
	return in.checkHost(u)
}

func (in *invocation) checkHost(u *url.URL) error {
	// A run that could not name hosts has only its connections to go by.
	if in.hosts.Allow(u) || in.call.Unconfined && len(in.connections) == 0 {
		return nil
	}
	return fmt.Errorf("is not on the hosts that %s names: %s", in.Block.Name, strings.Join(in.hosts, ", "))
}

// fetch makes the requests, and reads the last one's JSON. It gives a status only if that is the cause of the error.
func (x *exchange) fetch() (_ jinja.Value, status int, _ error) {
	client := &http.Client{Transport: x, CheckRedirect: x.checkRedirect}
	response, err := client.Do(x.first)
	if err != nil {
		return nil, 0, errors.Unwrap(err) // a *url.Error, which repeats the address
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNoContent {
		return nil, 0, nil
	}
	body, err := readBody(response, x.arg("max_bytes").Size)
	if status := response.StatusCode; status/100 != 2 {
		return nil, status, fmt.Errorf("status %d%s", status, x.secrets.excerpt(body))
	}
	if err != nil {
		return nil, 0, err
	}
	value, err := readJSON(body)
	if err != nil {
		return nil, 0, fmt.Errorf("the reply is not JSON: %w", err)
	}
	return value, 0, nil
}

// readBody gives the whole of a body, or nothing.
func readBody(response *http.Response, limit int) ([]byte, error) {
	reader, err := decoded(response)
	if err != nil {
		return nil, err
	}
	body, err := io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(body) > limit {
		return nil, fmt.Errorf("the reply is longer than max_bytes, which is %d", limit)
	}
	return body, nil
}

func decoded(response *http.Response) (io.Reader, error) {
	switch strings.ToLower(response.Header.Get("Content-Encoding")) {
	case "gzip":
		return gzip.NewReader(response.Body)
	case "deflate":
		return zlib.NewReader(response.Body)
	}
	return response.Body, nil
}
