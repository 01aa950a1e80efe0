package steps_test

import (
	"compress/gzip"
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/fgc/fgc/binding"
	"github.com/fgc/fgc/durable/steps"
)

// server records each request's target, idempotency key and credentials.
type server struct {
	*httptest.Server
	mutex sync.Mutex
	seen  []string
}

func serve(t *testing.T) *server {
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		credentials := r.Header.Get("Authorization") + r.Header.Get("X-Key")
		s.mutex.Lock()
		s.seen = append(s.seen, strings.TrimSpace(r.RequestURI+" "+r.Header.Get("Idempotency-Key")+" "+credentials))
		s.mutex.Unlock()
		switch r.URL.Path {
		case "/redirect":
			http.Redirect(w, r, r.FormValue("to"), http.StatusFound)
		case "/forward":
			http.Redirect(w, r, r.FormValue("to")+"?"+r.URL.RawQuery, http.StatusFound)
		case "/status":
			status, _ := strconv.Atoi(r.FormValue("is"))
			w.WriteHeader(status)
		case "/say":
			fmt.Fprint(w, r.FormValue("json"))
		case "/headers":
			w.Header().Set("Content-Encoding", "gzip")
			zipped := gzip.NewWriter(w)
			defer zipped.Close()
			fmt.Fprintf(zipped, "%q", fmt.Sprint(r.Host, r.Header["X-Key"], r.Header["Accept"], r.Header["Accept-Encoding"]))
		case "/slow":
			<-r.Context().Done()
		case "/hangup":
			panic(http.ErrAbortHandler)
		case "/latin":
			fmt.Fprint(w, "\"caf\xe9\"")
		case "/page":
			fmt.Fprint(w, "<html>")
		case "/echo", "/missing":
			if r.URL.Path == "/missing" {
				w.WriteHeader(http.StatusNotFound)
			}
			fmt.Fprintf(w, `{"you sent": "%s"}`, strings.ReplaceAll(credentials, "/", `\/`))
		default:
			fmt.Fprint(w, `{"b": 1, "a": [2.5]}`)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) expectSeen(t *testing.T, want ...string) {
	t.Helper()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !slices.Equal(s.seen, want) {
		t.Errorf("the server saw %q, want %q", s.seen, want)
	}
	s.seen = nil
}

const fetched = `{"b":1,"a":[2.5]}`

func get(address, more string) string {
	return fmt.Sprintf("extern block Step(x: data) -> data via http_get(url: %q%s", address, more)
}

func TestValuesStayInTheirPartOfTheURL(t *testing.T) {
	s := serve(t)
	expect(t, get(s.URL+"/u/{{ x }}?q={{ x }}&r=é {{ x | urlencode }}", ")"+mayFail), `{"x":"a/b?c&d=e #%"}`, fetched)
	const escaped = "a%2Fb%3Fc%26d%3De%20%23%25"
	s.expectSeen(t, "/u/"+escaped+"?q="+escaped+"&r=%C3%A9%20a/b%3Fc%26d%3De%20%23%25 run-1")

	expect(t, get("{{ x }}/v", `, hosts: ["*"])`+mayFail), `{"x":"`+s.URL+`"}`, fetched)
	expect(t, get("http://{{ x }}/w", `, hosts: ["127.0.0.1:*"])`+mayFail), `{"x":"`+s.Listener.Addr().String()+`"}`, fetched)
	s.expectSeen(t, "/v run-1", "/w run-1")

	for _, x := range []string{`".."`, `"../admin"`} {
		expect(t, get(s.URL+"/u/{{ x }}", ")"+mayFail), `{"x":`+x+`}`, "fail error: the address...")
	}
	expect(t, get(s.URL, `, headers: ["X-Key: {{ x }}"])`+mayFail), `{"x":"a\r\nB: c"}`, "fail error: ...")
	s.expectSeen(t)
}

func TestHTTPFailures(t *testing.T) {
	s := serve(t)
	const all = " { either { return any } or { fail error } or { fail timeout } or { fail status_404 } }"
	for _, c := range [][3]string{
		{"/missing", ")" + all, `fail status_404: GET @/missing: status 404: {"you sent":""}`},
		{"/missing", ")" + mayFail, "fail error: GET @/missing: status 404..."},
		{"/missing", ") { return any }", "unknown: GET @/missing: status 404..."},
		{"/slow", `, timeout: "20ms")` + all, "unsure timeout: GET @/slow: no answer within 20ms"},
		{"/", `, max_bytes: "19")` + all, "unsure error: GET @/: the reply is longer than max_bytes, which is 19"},
		{"/", `, max_bytes: "20")` + all, fetched},
		{"/slow", `, timeout: "20ms", read_only: "true")` + all, "fail timeout: ..."},
		{"/status?is=503", ")" + all, "fail error: ..."},
		{"/redirect?to=/missing", ")" + mayFail, "unsure error: ..."},
		{"/status?is=504", ")" + all, "unsure error: ..."},
		{"/status?is=500", ") { either { return any } or { fail status_500 } }", "fail status_500: ..."},
		{"/latin", ")" + all, "unsure error: GET @/latin: the reply is not JSON: it is not UTF-8; write it as UTF-8"},
		{"/page", ")" + all, "unsure error: GET @/page: the reply is not JSON..."},
	} {
		expect(t, get(s.URL+c[0], c[1]), `{"x":0}`, strings.ReplaceAll(c[2], "@", s.URL))
	}
}

func TestTenRedirectsAreFollowed(t *testing.T) {
	s, path := serve(t), "/"
	for range 10 {
		path = "/redirect?to=" + url.QueryEscape(path)
	}
	expect(t, get(s.URL+path, ")"+mayFail), `{"x":0}`, fetched)
	expect(t, get(s.URL+"/redirect?to="+url.QueryEscape(path), ")"+mayFail), `{"x":0}`, "unsure error: ...")
}

func TestABrokenConnectionIsNotRetried(t *testing.T) {
	s := serve(t)
	expect(t, get(s.URL, ")"+mayFail), `{"x":0}`, fetched)
	expect(t, get(s.URL+"/hangup", ")"+mayFail), `{"x":0}`, "unsure error: ...")
	s.expectSeen(t, "/ run-1", "/hangup run-1")
}

func TestACancelledCallIsNoFailure(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	got := callStep(ctx, t, steps.Registry(steps.Options{}), get(serve(t).URL, ")"+mayFail), `{"x":0}`)
	if !strings.HasPrefix(got, "the call was not made: ") {
		t.Errorf("got %s", got)
	}
}

func TestASecretGoesOnlyToItsHost(t *testing.T) {
	own, other := serve(t), serve(t)
	using := func(settings string) string {
		return fmt.Sprintf(") using C%s\nconnection C { host: %q, secret: \"TOKEN\"%s }", mayFail, own.Listener.Addr(), settings)
	}
	away := "/redirect?to=" + url.QueryEscape(other.URL)
	alsoOther := fmt.Sprintf(", hosts: [%q]", other.URL)
	for settings, sent := range map[string]string{"": "Bearer " + secret, `, header: "X-Key"`: secret} {
		expect(t, get(own.URL+away, alsoOther+using(settings)), `{"x":0}`, fetched)
		expect(t, get(own.URL+"/redirect?to=/", using(settings)), `{"x":0}`, fetched)
		expect(t, get("{{ x }}", using(settings)), `{"x":"`+other.URL+`"}`, "fail error: the address "+other.URL+" is not on the host...")
		own.expectSeen(t, away+" run-1 "+sent, "/redirect?to=/ run-1 "+sent, "/ run-1 "+sent)
		other.expectSeen(t, "/ run-1")
	}

	expect(t, get(own.URL+"/forward?to="+other.URL, alsoOther+using(`, query: "key"`)), `{"x":0}`, "unsure error: ...")
	second := fmt.Sprintf("\nconnection D { host: %q }", other.Listener.Addr())
	both := strings.Replace(using(`, query: "key"`), "using C", "using C, D", 1) + second
	expect(t, get(own.URL+"/forward?to="+other.URL, both), `{"x":0}`, "unsure error: ...")
	forwarded := "/forward?to=" + other.URL + "&key=" + url.QueryEscape(secret) + " run-1"
	own.expectSeen(t, forwarded, forwarded)
	other.expectSeen(t)

	expect(t, get(own.URL+"/?z=a;b&key=1&flag&keys=9%", using(`, query: "key"`)), `{"x":0}`, fetched)
	own.expectSeen(t, "/?z=a;b&flag&keys=9%&key="+url.QueryEscape(secret)+" run-1")

	expect(t, get(own.URL+"/echo", using("")), `{"x":0}`, `{"you sent":"Bearer [redacted]"}`)
	expect(t, get(own.URL+"/missing", using("")), `{"x":0}`, "fail error: GET "+own.URL+`/missing: status 404: {"you sent":"Bearer [redacted]"}`)
}

func TestWhichAddressesAConnectionServes(t *testing.T) {
	for pair, want := range map[string]bool{
		"api.example https://API.example:443/x":     true,
		"api.example http://api.example":            false,
		"api.example https://api.example:8443":      false,
		"api.example https://eu.api.example":        false,
		"api.example https://api.example@b.test":    false,
		"http://intranet:8080 http://intranet:8080": true,
		"[::1]:9 http://[::1]:9":                    true,
	} {
		host, address, _ := strings.Cut(pair, " ")
		if u, _ := url.Parse(address); (binding.Connection{Host: host}).Serves(u) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestARequestGoesOnlyToHostsThatAreNamed(t *testing.T) {
	own, other := serve(t), serve(t)
	away := "/redirect?to=" + url.QueryEscape(other.URL)
	const header = `, headers: ["X-Key: mine"]`
	expect(t, get("{{ x }}", `, hosts: ["`+own.URL+`"])`+mayFail), `{"x":"`+other.URL+`"}`, "fail error: the address...")
	expect(t, get(own.URL+away, header+")"+mayFail), `{"x":0}`, "unsure error: GET "+own.URL+away+": a redirect to...")
	own.expectSeen(t, away+" run-1 mine")
	other.expectSeen(t)

	expect(t, get(own.URL+away, header+`, hosts: ["*"])`+mayFail), `{"x":0}`, fetched)
	expect(t, get(own.URL+"/redirect?to=/", header+")"+mayFail), `{"x":0}`, fetched)
	own.expectSeen(t, away+" run-1 mine", "/redirect?to=/ run-1 mine", "/ run-1 mine")
	other.expectSeen(t, "/ run-1")

	base := mayFail + "\nextern block Base() -> data via expr(value: `'" + own.URL + "'`) { return any }"
	expect(t, get("{{ x }}", ")"+base), `{"x":"`+own.URL+`"}`, fetched)
	expect(t, get("{{ x }}", ")"+base), `{"x":"`+other.URL+`"}`, "fail error: the address...")
}

func TestWhichAddressesHostsAllow(t *testing.T) {
	for pair, want := range map[string]bool{
		"*.a.example https://eu.A.example/x":          true,
		"*.a.example https://a.example":               false,
		"*.a.example https://ba.example":              false,
		"*.a.example http://eu.a.example":             false,
		"*.a.example https://eu.a.example:8443":       false,
		"http://*.a.example:81 http://b.a.example:81": true,
		"http://a.example https://a.example":          true,
		"https://a.example http://a.example":          false,
		"a.example:* https://a.example:8443":          true,
		"a.example:* https://b.example:8443":          false,
	} {
		pattern, address, _ := strings.Cut(pair, " ")
		if u, _ := url.Parse(address); (binding.Hosts{pattern}).Allow(u) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestHeadersAreSentAsWritten(t *testing.T) {
	const headers = `, headers: ["Host: shop.test", "X-Key: a", "x-key: b", "Accept: */*", "Accept-Encoding: br, gzip"])`
	s := serve(t)
	for _, path := range []string{"/headers", "/redirect?to=/headers"} {
		expect(t, get(s.URL+path, headers+mayFail), `{"x":0}`, `"shop.test[a b] [*/*] [gzip]"`)
	}
	s = serve(t)
	expect(t, get(s.URL, `, headers: ["Idempotency-Key: order-{{ x }}"])`+mayFail), `{"x":7}`, fetched)
	s.expectSeen(t, "/ order-7")
}

func TestRedactionNeitherCorruptsNorLeaks(t *testing.T) {
	s := serve(t)
	source := get(s.URL+"/say?json={{ x | tojson }}", fmt.Sprintf(`) using C%s
		connection C { host: %q, secret: "TOKEN" }`, mayFail, s.Listener.Addr()))
	const ordinary = `{"amount":912345,"note":"latest","user":"test-user"}`
	const unclear = "unknown: the call returned, and its reply is not stored"
	basic := base64.StdEncoding.EncodeToString([]byte("user:" + secret))
	for _, c := range [][3]string{
		{"1234", ordinary, ordinary},
		{"test", ordinary, ordinary},
		{"test", `["Bearer test"]`, `["Bearer [redacted]"]`},
		{"1234", `"Bearer%201234"`, `"Bearer%20[redacted]"`},
		{"test", `{"mode":"test"}`, unclear},
		{"1234", `{"amount":1234}`, unclear},
		{"1234", `"the key 1234."`, unclear},
		{"s3cret", `{"s3cret":"xs3cretx"}`, `{"[redacted]":"x[redacted]x"}`},
		{secret, `"s3cr3t%2ft0ken%2b"`, `"[redacted]"`},
		{secret, `"` + basic + `"`, `"dXNlcjp[redacted]`},
	} {
		registry := steps.Registry(steps.Options{Getenv: func(string) string { return c[0] }})
		if got := callStep(t.Context(), t, registry, source, `{"x":`+c[1]+`}`); !strings.HasPrefix(got, c[2]) {
			t.Errorf("with the secret %s, %s gives %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
