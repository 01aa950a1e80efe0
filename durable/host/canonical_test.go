package host

import (
	"bufio"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func randomJSON(random *rand.Rand, depth int) string {
	texts := []string{`""`, `"a"`, `"\u0061"`, `"<\"&\\"`, `"é\u2028"`, `"\ud800"`, "\"\xff\"", `"😀"`, `"\uffff"`, `"],{"`}
	scalars := append([]string{`null`, `true`, `-0`, `1.50`, `1E400`}, texts...)
	if depth == 0 {
		return scalars[random.IntN(len(scalars))]
	}
	isObject := random.IntN(2) == 0
	var parts []string
	for range random.IntN(5) {
		part := randomJSON(random, random.IntN(depth))
		if isObject {
			part = texts[random.IntN(len(texts))] + " :\n" + part
		}
		parts = append(parts, part)
	}
	if isObject {
		return "{ " + strings.Join(parts, ", ") + "}"
	}
	return "[" + strings.Join(parts, " ,") + " ]"
}

// Stores hold digests of this form, so it must stay what decoding and encoding give.
func TestTheCanonicalFormIsThatOfPackageJSON(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		nesting := random.IntN(splitDepth + 2)
		text := strings.Repeat("[", nesting) + randomJSON(random, 4) + strings.Repeat("]", nesting)
		var value any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			t.Fatal(err)
		}
		want, _ := json.Marshal(value)
		var got strings.Builder
		w := bufio.NewWriter(&got)
		writeCanonical(w, []byte(text), 0)
		w.Flush()
		if got.String() != string(want) {
			t.Fatalf("%s: got %s, want %s", text, got.String(), want)
		}
	}
}
