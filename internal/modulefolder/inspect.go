package modulefolder

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfconfig"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/scan"
)

// Digest identifies the files in a module's folder, without those that the terraform plugin and Terraform write.
func Digest(folder string, parsed scan.Module) (string, error) {
	files, digest := os.DirFS(folder), sha256.New()
	err := fs.WalkDir(files, ".", func(name string, item fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		_, generated := parsed.Generated[item.Name()]
		// The plugin leaves its variables in a temporary file if Terraform fails.
		isTemporary := strings.HasPrefix(item.Name(), "tmp") && path.Ext(name) == ".json" && !strings.Contains(name, ".tf")
		inRoot := path.Dir(name) == path.Clean(parsed.Path)
		written := strings.HasPrefix(item.Name(), DataFolder) || inRoot && (generated || isTemporary) || strings.HasPrefix(item.Name(), StateFile)
		var content []byte
		switch {
		case written && item.IsDir():
			return fs.SkipDir
		case written || item.IsDir() || isUnread(name, item):
			return nil
		case item.Type().IsRegular():
			content, err = fs.ReadFile(files, name)
		default:
			link, _ := fs.ReadLink(files, name)
			content = []byte(link)
		}
		fmt.Fprintf(digest, "%q %x\n", name, sha256.Sum256(content))
		return err
	})
	return hex.EncodeToString(digest.Sum(nil)), err
}

// ConfigurationFiles lists the configuration files below a folder, but for the modules that init has installed.
func ConfigurationFiles(folder string) (files []string) {
	// A file that is missed is checked again with the next download.
	_ = filepath.WalkDir(folder, func(name string, item fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case item.IsDir() && item.Name() == DataFolder:
			return fs.SkipDir
		case !item.IsDir() && tfconfig.IsConfigurationFile(item.Name()):
			files = append(files, name)
		}
		return nil
	})
	return files
}

// CountResources counts the resources in the local state of a root module.
func CountResources(root string) (int, error) {
	content, err := os.ReadFile(filepath.Join(root, StateFile))
	if err != nil {
		return 0, err
	}
	var state struct{ Resources []struct{} }
	err = json.Unmarshal(content, &state)
	return len(state.Resources), err
}

// Exists reports whether there is a folder of that name.
func Exists(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// MayHaveState reports whether Terraform has left a sign of resources in a root module or in its data folder.
func MayHaveState(root, dataDir string) bool {
	if count, err := CountResources(root); count > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return true
	}
	// Other workspaces keep their states in a folder. With a backend, init records that in the data folder.
	names := []string{StateFile + ".d", filepath.Join(DataFolder, StateFile), filepath.Join(dataDir, StateFile)}
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(hostfs.PathFrom(root, name))
		return !errors.Is(err, fs.ErrNotExist)
	})
}
