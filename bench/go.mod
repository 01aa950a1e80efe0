module github.com/fgc/fgc/bench

go 1.26.0

require github.com/fgc/fgc v0.1.0

replace github.com/fgc/fgc => ../
