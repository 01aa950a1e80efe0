package machine_test

import (
	"fmt"
	"testing"

	"github.com/fgc/fgc/runtime/machine"
)

func TestJSONIsTakenApart(t *testing.T) {
	const object = "{ \"a\\\\\" :\t[1,{\"]\":\"\\\"}\"}] ,\r\n\"\\u00e9\":-1e+2,\"\":{ },\"\":null}"
	var got string
	for name, value := range machine.JSONMembers([]byte(object)) {
		got += fmt.Sprintf("<%s=%s>", name, value)
	}
	if want := `<a\=[1,{"]":"\"}"}]><é=-1e+2><={ }><=null>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	got = ""
	for token, depth := range machine.JSONTokens([]byte(`[[ ],{"[":[true]}, 2]`)) {
		got += fmt.Sprintf("%d%s ", depth, token)
	}
	if want := `0[ 1[ 1{ 2"[" 2[ 3true 12 `; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
