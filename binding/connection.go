package binding

import (
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/fgc/fgc/diag"
	"github.com/fgc/fgc/typecheck"
)

// Connection is a `connection` declaration. It never holds the secret itself.
type Connection struct {
	Name string `json:"name"`
	Host string `json:"host,omitempty"`
	// Secret names an environment variable.
	Secret string `json:"secret,omitempty"`
	// The secret is sent as the query parameter Query if that is set, and else in Header, after Prefix.
	Header string `json:"-"`
	Prefix string `json:"-"`
	Query  string `json:"-"`
}

// ReadConnection checks a connection's settings.
func ReadConnection(declared *typecheck.Connection) (Connection, diag.List) {
	settings := declared.Settings
	c := Connection{declared.Name, settings["host"], settings["secret"], settings["header"], settings["prefix"], settings["query"]}
	if c.Header == "" {
		c.Header = "Authorization"
		c.Prefix = cmp.Or(c.Prefix, "Bearer ")
	}
	var r reader
	known := []string{"host", "secret", "header", "prefix", "query"}
	for _, setting := range declared.Decl.Settings {
		// No message repeats a value, which may be a secret that was pasted in by mistake.
		switch name, at := setting.Name.Name, setting.Name.Span; {
		case !slices.Contains(known, name):
			r.errorf(at, "a connection has no setting `%s`", name).Fix = Choices(at, name, "settings", known)
		case name == "host" && c.address() == nil:
			r.errorf(at, "`host` takes a host and perhaps a port, as in api.example.com or http://intranet:8080")
		case name == "secret" && !isVariableName(c.Secret):
			r.errorf(at, "`secret` takes the name of an environment variable, not the secret itself")
		case name == "header" && !isHeaderName(settings[name]):
			r.errorf(at, "`header` takes the name of a header, as in X-API-Key")
		}
	}
	return c, r.problems
}

func isVariableName(name string) bool { return isHeaderName(name) && !strings.Contains(name, "-") }

// address is the host as a URL, whose scheme may be empty, or nil if it is malformed.
func (c Connection) address() *url.URL {
	text := c.Host
	if !strings.Contains(text, "://") {
		text = "//" + text
	}
	u, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || u.Hostname() == "" || u.User != nil || u.RequestURI() != "/" || strings.Contains(u.Host, "*") ||
		!slices.Contains([]string{"", "http", "https"}, u.Scheme) {
		return nil
	}
	return u
}

// Serves reports whether a URL has the connection's scheme, host and port. A host with no scheme means HTTPS, or
// on loopback either.
func (c Connection) Serves(u *url.URL) bool {
	own := c.address()
	if own == nil || !strings.EqualFold(own.Hostname(), u.Hostname()) {
		return false
	}
	scheme := cmp.Or(own.Scheme, "https")
	if ip, _ := netip.ParseAddr(own.Hostname()); own.Scheme == "" && (ip.IsLoopback() || own.Hostname() == "localhost") {
		scheme = u.Scheme
	}
	usual := map[string]string{"http": "80", "https": "443"}[scheme]
	return u.Scheme == scheme && cmp.Or(own.Port(), usual) == cmp.Or(u.Port(), usual)
}
