package gate

import (
	"errors"
	"fmt"
	"os"
	"path"
)

// resources are the files of a blueprint that the manager has given, by the path that was asked for and by their own.
type resources map[string]map[string][]byte

func (r resources) write(folder string) error {
	if err := os.Mkdir(folder, privateFolder); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, files := range r {
		for name, content := range files {
			err := errors.Join(root.MkdirAll(path.Dir(name), privateFolder), root.WriteFile(name, content, privateFile))
			if err != nil {
				return fmt.Errorf("cannot store the blueprint's file %s: %w", name, err)
			}
		}
	}
	return nil
}
