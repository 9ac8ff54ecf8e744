package hostfs

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// ReplaceFile writes a private file in one step, so that a reader finds the old content or the new. Until then the content
// is in a file beside it, whose name starts with partialPrefix.
func ReplaceFile(file, partialPrefix string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(file), partialPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	if err := errors.Join(write(partial), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), file)
}
