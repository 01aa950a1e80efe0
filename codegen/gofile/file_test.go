package gofile_test

import (
	"strings"
	"testing"

	"github.com/fgc/fgc/codegen/gofile"
)

func TestCommentStaysAComment(t *testing.T) {
	for _, text := range []string{"a\nvar x int", "a\rb", "*/ var x int /*", "go:generate rm", "\ufeff\x00\xff", "line x.go:1"} {
		file := gofile.New(gofile.Options{Package: "p"})
		file.Add(gofile.Comment(text))
		source, err := file.Source()
		if err != nil {
			t.Fatal(err)
		}
		if _, rest, _ := strings.Cut(string(source), "package p\n\n"); !strings.HasPrefix(rest, "// ") || strings.Count(rest, "\n") != 1 {
			t.Errorf("%q became %q", text, rest)
		}
	}
}

func TestNames(t *testing.T) {
	file := gofile.New(gofile.Options{Package: "p"})
	for _, c := range []struct {
		hint     string
		exported bool
		want     string
	}{
		{"runs of Pay", false, "runsOfPay"}, {"runs_of_pay", false, "runsOfPay2"}, {"type", false, "type2"}, {"len", false, "len2"},
		{"init", false, "init2"}, {"größe", true, "Größe"}, {"名前", true, "X名前"}, {"9", false, "x9"}, {"}{", true, "X"},
	} {
		if got := file.Name(c.hint, c.exported); got != c.want {
			t.Errorf("Name(%q) = %s, want %s", c.hint, got, c.want)
		}
	}
}

func TestBadPackageName(t *testing.T) {
	for _, name := range []string{"", "_", "type", "a b", "p\nfunc init() {}"} {
		if _, err := gofile.New(gofile.Options{Package: name}).Source(); err == nil {
			t.Errorf("accepted the package name %q", name)
		}
	}
}
