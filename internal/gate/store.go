package gate

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
)

const privateFolder, privateFile = 0o700, 0o600

func writeJSON(name string, value any) error {
	return hostfs.ReplaceFile(name, filepath.Base(name)+".new", func(out io.Writer) error { return json.NewEncoder(out).Encode(value) })
}

// readJSON keeps each number as it was written.
func readJSON(name string, into any) error {
	content, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	return decoder.Decode(into)
}
