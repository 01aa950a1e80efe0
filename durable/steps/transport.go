package steps

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fgc/fgc/binding"
)

// exchange is the requests of one call: the first, and those of its redirects.
type exchange struct {
	*invocation
	first *http.Request
	// sent says that a server may have got a request.
	sent atomic.Bool
	// handled says that a redirect was of a kind that may point to the result of a request.
	handled bool
}

// checkRedirect holds a redirect to the hosts that the binding names, and keeps the binding's headers on the first.
func (x *exchange) checkRedirect(next *http.Request, before []*http.Request) error {
	const most = 10
	if len(before) > most {
		return fmt.Errorf("stopped after %d redirects", most)
	}
	if err := x.checkHost(next.URL); err != nil {
		return fmt.Errorf("a redirect to %s://%s %w", next.URL.Scheme, next.URL.Host, err)
	}
	if x.wouldLeak(next.URL) {
		return errors.New("a redirect would take the secret to another host")
	}
	status := next.Response.StatusCode
	x.handled = x.handled || status == http.StatusFound || status == http.StatusSeeOther
	home := binding.Hosts{x.first.URL.Scheme + "://" + x.first.URL.Host}
	if home.Allow(next.URL) {
		next.Header = x.first.Header.Clone()
		if x.first.Host != x.first.URL.Host {
			next.Host = x.first.Host
		}
	} else {
		next.Header = x.ownHeaders()
		next.Host = ""
	}
	return nil
}

// wouldLeak reports whether an address holds a secret that no connection sends to its host.
func (x *exchange) wouldLeak(u *url.URL) bool {
	return slices.ContainsFunc(x.connections, func(c connection) bool {
		sentThere := func(other connection) bool { return other.value == c.value && other.Serves(u) }
		if c.value == "" || slices.ContainsFunc(x.connections, sentThere) {
			return false
		}
		return c.secret().echo.MatchString(u.String())
	})
}

// RoundTrip adds the secret below the client, to a copy of each single request, so that no redirect can carry it off.
func (x *exchange) RoundTrip(request *http.Request) (*http.Response, error) {
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { x.sent.Store(true) }}
	request = request.Clone(httptrace.WithClientTrace(request.Context(), trace))
	for _, c := range x.connections {
		switch {
		case c.value == "" || !c.Serves(request.URL):
		case c.Query != "":
			request.URL.RawQuery = withParameter(request.URL.RawQuery, c.Query, c.value)
		default:
			request.Header.Set(c.Header, c.Prefix+c.value)
		}
	}
	return singleUseTransport().RoundTrip(request)
}

// singleUseTransport can send one request, once. net/http sends a request again when a kept connection breaks, and
// under HTTP/2 after GOAWAY and some resets, with no setting against that. With keep-alives off each try needs a new
// connection, so it is enough to allow one.
func singleUseTransport() http.RoundTripper {
	var dialled atomic.Bool
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		if dialled.Swap(true) {
			return nil, errors.New("the server dropped the request, which is not sent again")
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: dial,
		DisableKeepAlives: true, DisableCompression: true, ForceAttemptHTTP2: true,
	}
}

// withParameter sets one parameter, and leaves the others as they are written. url.Values would sort them, and drop
// those with a `;` or a stray `%`.
func withParameter(query, name, value string) string {
	prefix := url.QueryEscape(name) + "="
	dropped := func(pair string) bool { return pair == "" || strings.HasPrefix(pair+"=", prefix) }
	others := slices.DeleteFunc(strings.Split(query, "&"), dropped)
	return strings.Join(append(others, prefix+url.QueryEscape(value)), "&")
}
