// Package hostfs reaches files anywhere on this machine, as its operator names and saves them.
package hostfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// ReadGiven reads a file that the operator named. It may lie anywhere, and may be a pipe.
func ReadGiven(name string, bounds limits.Set) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, Cause(err)
	}
	defer file.Close()
	return ReadBounded(file, 0, filepath.Base(name), bounds)
}

// ReadBounded reads a file that is expected to have some size, and stops at the limit on the size of one file.
func ReadBounded(file io.Reader, expected int64, name string, bounds limits.Set) ([]byte, error) {
	content := bytes.NewBuffer(make([]byte, 0, expected+bytes.MinRead))
	size, err := content.ReadFrom(io.LimitReader(file, bounds.Get(limits.FileSize)+1))
	if err != nil {
		return nil, Cause(err)
	}
	return content.Bytes(), bounds.Check(limits.FileSize, size, name)
}

// Cause drops the path from an error: callers name files as the user knows them, never by a scratch folder.
func Cause(err error) error {
	if failure, is := errors.AsType[*fs.PathError](err); is {
		return failure.Err
	}
	return err
}
