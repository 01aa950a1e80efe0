package optimise

// undoLog records changes to cells so that they can be taken back. Each entry has the value before the change.
type undoLog[T comparable] []change[T]

type change[T comparable] struct {
	cell  *T
	value T
}

func (log *undoLog[T]) set(cell *T, value T) {
	if *cell != value {
		*log = append(*log, change[T]{cell, *cell})
		*cell = value
	}
}

// rewind takes back all but the first mark changes. It returns each cell that they touched, once, with its last value.
func (log *undoLog[T]) rewind(mark int) (last []change[T]) {
	seen := map[*T]bool{}
	// The earliest entry for a cell has the value to restore.
	for _, c := range (*log)[mark:] {
		if !seen[c.cell] {
			seen[c.cell] = true
			last = append(last, change[T]{c.cell, *c.cell})
			*c.cell = c.value
		}
	}
	*log = (*log)[:mark]
	return last
}

// replay makes again the changes that rewind returned.
func (log *undoLog[T]) replay(changes []change[T]) {
	for _, c := range changes {
		log.set(c.cell, c.value)
	}
}
