package sourcefs

import (
	"crypto/sha256"
	"path"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// ReadFile implements fs.ReadFileFS for regular files within the limit on size.
func (t *Tree) ReadFile(name string) ([]byte, error) {
	content, err := t.Peek(name)
	if err == nil {
		t.Record(name, sha256.Sum256(content))
	}
	return content, err
}

// ReadFrom reads a file as a program that runs in a folder of the tree would name it.
func (t *Tree) ReadFrom(dir, name string) ([]byte, error) {
	return t.ReadFile(t.nameFrom(dir, name))
}

func (t *Tree) nameFrom(dir, name string) string {
	if path.IsAbs(name) {
		return Relative(t.Dir(), name)
	}
	return path.Join(dir, name)
}

// Preview is Peek for a file that another tree of the same folder will read, and spares that one the reading.
func (t *Tree) Preview(name string) ([]byte, error) {
	content, err := t.Peek(name)
	if err == nil && !t.inMemory(name) {
		t.disk.Keep(t.key(name), content)
	}
	return content, err
}

// Peek is ReadFile for a file that is to stay out of the digest, as one that terraform init writes.
func (t *Tree) Peek(name string) ([]byte, error) {
	if !t.inMemory(name) && !t.hides(name) {
		if content, found := t.disk.Take(t.key(name)); found {
			return content, t.limits.Check(limits.FileSize, int64(len(content)), path.Base(name))
		}
	}
	file, err := t.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, hostfs.Cause(err)
	}
	if !info.Mode().IsRegular() {
		return nil, errIrregular
	}
	if err := t.limits.Check(limits.FileSize, info.Size(), path.Base(name)); err != nil {
		return nil, err
	}
	return hostfs.ReadBounded(file, info.Size(), path.Base(name), t.limits)
}
