package machine

// Change is a part of a value that differs between two states. Its path is written like `jobs[Job1].owner`.
type Change struct {
	Path     string
	From, To Value
}

// Changes lists what differs between two states in the model's own fields, in source order.
func (s *Schema) Changes(before, after []uint64) (changes []Change) {
	diff := Diff{FormatKey: Value.String}
	for _, field := range s.Fields {
		changes = diff.Append(changes, field.Name, field.In(before), field.In(after))
	}
	return changes
}

// Diff compares values. It looks inside maps and records, and takes everything else whole.
type Diff struct {
	// FormatKey writes a map's key for a path.
	FormatKey func(key Value) string
	// WholeRecords makes a record one change, however many of its fields differ.
	WholeRecords bool
}

// Append adds the differences between two values of one type, which lie at a path.
func (d Diff) Append(changes []Change, path string, from, to Value) []Change {
	switch t := from.Type; {
	case from.Equal(to):
	case t.Kind == Record && !d.WholeRecords:
		for i, field := range t.Fields {
			changes = d.Append(changes, path+"."+field.Name, from.Field(i), to.Field(i))
		}
	case t.Kind == Map:
		for i := range t.Key.Count {
			// Most entries are equal, and formatting their keys would be the main cost.
			if !from.Entry(i).Equal(to.Entry(i)) {
				key := d.FormatKey(ValueAt(t.Key, i))
				changes = d.Append(changes, path+"["+key+"]", from.Entry(i), to.Entry(i))
			}
		}
	default:
		changes = append(changes, Change{path, from, to})
	}
	return changes
}
