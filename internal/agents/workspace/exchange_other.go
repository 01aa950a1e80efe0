//go:build !linux && !darwin

package workspace

import (
	"errors"
	"os"
)

func exchangeAtomically(*os.File, string, string) error { return errors.ErrUnsupported }
