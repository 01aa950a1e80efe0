package steps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/binding/jinja"
)

// transport keeps no connections. When a kept one breaks, net/http sends a GET again by itself, and that would be a
// repeat that nobody allowed.
var transport = sync.OnceValue(func() http.RoundTripper {
	return &http.Transport{Proxy: http.ProxyFromEnvironment, DisableKeepAlives: true}
})

func runHTTPGet(ctx context.Context, in *invocation) (outcome, error) {
	timeout := in.arg("timeout").Duration
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := in.request(ctx)
	if err != nil {
		return outcome{}, err
	}
	value, marks, err := in.fetch(request)
	if err == nil {
		return giving(value), nil
	}
	if errors.Is(err, context.DeadlineExceeded) {
		marks = []string{binding.TimeoutMark}
		err = fmt.Errorf("no answer within %v", timeout)
	}
	return outcome{}, failed(fmt.Errorf("GET %s: %w", request.URL.Redacted(), err), append(marks, binding.ErrorMark)...)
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
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", "fgc")
	for _, header := range in.args["headers"] {
		value, err := in.render(header, nil)
		if err != nil {
			return nil, err
		}
		request.Header.Set(header.Text, value)
	}
	request.Header.Set("Idempotency-Key", in.call.Key)
	return request, nil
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
	case len(in.connections) > 0 && in.connections.serving(u) == nil:
		return fmt.Errorf("is not on the host of a connection that %s uses", in.Block.Name)
	}
	return nil
}

func limitRedirects(_ *http.Request, before []*http.Request) error {
	const most = 10
	if len(before) > most {
		return fmt.Errorf("stopped after %d redirects", most)
	}
	return nil
}

func (in *invocation) fetch(request *http.Request) (_ jinja.Value, marks []string, _ error) {
	response, err := (&http.Client{Transport: in.connections, CheckRedirect: limitRedirects}).Do(request)
	if err != nil {
		return nil, nil, errors.Unwrap(err) // a *url.Error, which repeats the address
	}
	defer response.Body.Close()
	limit := in.arg("max_bytes").Size
	body, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if err == nil && len(body) > limit {
		err = fmt.Errorf("the reply is longer than max_bytes, which is %d", limit)
	}
	if err != nil {
		body = nil
	}
	if status := response.StatusCode; status/100 != 2 {
		return nil, []string{fmt.Sprint("status_", status)}, fmt.Errorf("status %d%s", status, in.connections.excerpt(body))
	}
	if err != nil || response.StatusCode == http.StatusNoContent {
		return nil, nil, err
	}
	value, err := readJSON(body)
	if err != nil {
		return nil, nil, fmt.Errorf("the reply is not JSON: %w", err)
	}
	return value, nil, nil
}

func (all connections) serving(u *url.URL) *connection {
	if i := slices.IndexFunc(all, func(c connection) bool { return c.Serves(u) }); i >= 0 {
		return &all[i]
	}
	return nil
}

// RoundTrip adds the secret below the client, to a copy of each single request, so that no redirect can carry it off.
func (all connections) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Del("Referer")
	if request.Response != nil && all.wouldLeak(request.URL) {
		return nil, errors.New("a redirect would take the secret to another host")
	}
	for _, c := range all {
		switch {
		case c.value == "" || !c.Serves(request.URL):
		case c.Query != "":
			request.URL.RawQuery = withParameter(request.URL.RawQuery, c.Query, c.value)
		default:
			request.Header.Set(c.Header, c.Prefix+c.value)
		}
	}
	return transport().RoundTrip(request)
}

// wouldLeak reports whether an address holds a secret that no connection sends to its host.
func (all connections) wouldLeak(u *url.URL) bool {
	foreign := slices.DeleteFunc(slices.Clone(all), func(c connection) bool {
		return c.Query == "" || slices.ContainsFunc(all, func(own connection) bool { return own.value == c.value && own.Serves(u) })
	})
	target := u.RequestURI()
	return foreign.redactText(target) != target
}

// withParameter sets one parameter, and leaves the others as they are written. url.Values would sort them, and drop
// those with a `;` or a stray `%`.
func withParameter(query, name, value string) string {
	prefix := url.QueryEscape(name) + "="
	dropped := func(pair string) bool { return pair == "" || strings.HasPrefix(pair+"=", prefix) }
	others := slices.DeleteFunc(strings.Split(query, "&"), dropped)
	return strings.Join(append(others, prefix+url.QueryEscape(value)), "&")
}
