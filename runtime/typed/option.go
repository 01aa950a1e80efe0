package typed

import (
	"encoding/json"
	"fmt"
)

// Option is a model's T?. Its zero is none. Unlike a pointer it compares by value, so it can be a map's key.
type Option[T any] struct {
	Value T
	Valid bool
}

// Some is the option that holds x.
func Some[T any](x T) Option[T] { return Option[T]{x, true} }

func (o Option[T]) String() string {
	if !o.Valid {
		return "none"
	}
	return fmt.Sprint(o.Value)
}

// MarshalJSON writes none as null.
func (o Option[T]) MarshalJSON() ([]byte, error) {
	if !o.Valid {
		return []byte("null"), nil
	}
	return json.Marshal(o.Value)
}

// UnmarshalJSON reads null as none.
func (o *Option[T]) UnmarshalJSON(text []byte) error {
	*o = (Option[T]{Valid: string(text) != "null"})
	if !o.Valid {
		return nil
	}
	return json.Unmarshal(text, &o.Value)
}
