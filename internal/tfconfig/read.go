package tfconfig

import (
	"cmp"
	"context"
	"crypto/sha256"
	"path"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/hcl/v2"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/sourcefs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/stack"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// source is the content of a configuration file that could be read.
type source struct {
	content []byte
	sum     sourcefs.Checksum
}

func newSource(content []byte) source { return source{content, sha256.Sum256(content)} }

type parsedFile struct {
	*source
	override bool
	// readable is false for a file whose declarations are lost to an error.
	readable    bool
	blocks      []*Block
	diagnostics hcl.Diagnostics
}

// usage is how much configuration has been read from one tree.
type usage struct{ files, bytes int64 }

func (u usage) check(bounds limits.Set) error {
	const what = "the configuration"
	return cmp.Or(bounds.Check(limits.TreeFiles, u.files, what), bounds.Check(limits.TreeSize, u.bytes, what))
}

func (l *Loader) readFolder(ctx context.Context, tree *sourcefs.Tree, dir string) (*Folder, error) {
	entries, err := tree.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	names := configurationFiles(entries, l.Tofu)
	if err := (usage{files: int64(len(names))}).check(l.Limits); err != nil {
		return nil, err
	}
	var size atomic.Int64
	folder, err := assemble(ctx, names, func(name string, stop context.CancelCauseFunc) parsedFile {
		// Which files are read before a limit stops the others is a matter of timing, so only Load adds them to the digest.
		content, err := tree.Peek(path.Join(dir, name))
		if err != nil {
			return parsedFile{diagnostics: hcl.Diagnostics{Errorf(hcl.Range{Filename: name}, "cannot read %s: %w", name, err)}}
		}
		if size.Add(int64(len(content))) > l.Limits.Get(limits.TreeSize) {
			stop(l.Limits.Exceeded(limits.TreeSize, "the configuration"))
			return parsedFile{}
		}
		return l.parseFile(name, newSource(content))
	})
	if err != nil {
		return nil, err
	}
	folder.VariableFiles = automaticVariableFiles(entries)
	if !l.Tofu {
		folder.OtherEngine = slices.DeleteFunc(configurationFiles(entries, true), func(name string) bool {
			_, extension := splitExtension(name)
			return !strings.HasPrefix(extension, ".tofu")
		})
	}
	return folder, nil
}

// fileParser calls stop if the whole folder must be refused.
type fileParser func(name string, stop context.CancelCauseFunc) parsedFile

// assemble parses the files of a folder in parallel.
func assemble(ctx context.Context, names []string, parse fileParser) (*Folder, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	files := make([]parsedFile, len(names))
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(names)) && ctx.Err() == nil; i = next.Add(1) - 1 {
			files[i] = parse(names[i], stop)
		}
	}
	var workers sync.WaitGroup
	for range min(len(names), runtime.NumCPU()) - 1 {
		workers.Go(func() { stack.Reserve(); work() })
	}
	work()
	workers.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return newFolder(names, files), nil
}

func (l *Loader) parseFile(name string, from source) parsedFile {
	file, diagnostics := l.syntaxOf(name, from)
	if diagnostics.HasErrors() {
		// After its first error the parser reports mostly its own confusion.
		return parsedFile{source: &from, diagnostics: diagnostics[:1]}
	}
	blocks, diagnostics := l.declarations(file.Body)
	return parsedFile{&from, isOverride(path.Base(name)), true, blocks, diagnostics}
}

// syntaxOf parses the copies of a file once. Root modules often have the same providers.tf, or a link to one.
func (l *Loader) syntaxOf(name string, from source) (*hcl.File, hcl.Diagnostics) {
	if l.Cache == nil {
		return l.Parser.File(from.content, name)
	}
	key := fileKey{name, from.sum, l.Limits}
	if file, found := l.Cache.files.Load(key); found {
		return file.(*hcl.File), nil
	}
	file, diagnostics := l.Parser.File(from.content, name)
	if len(diagnostics) == 0 {
		l.Cache.files.Store(key, file)
	}
	return file, diagnostics
}

type fileKey struct {
	name   string
	sum    sourcefs.Checksum
	bounds limits.Set
}
