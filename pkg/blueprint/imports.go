package blueprint

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/document"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/tfplugin"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// source is a blueprint file under one namespace.
type source struct {
	name, namespace string
	root            *document.Value
	imports         []*source
}

// importer reads a blueprint and the files that it imports.
type importer struct {
	workDir string
	limits  limits.Set
	main    *source
	loaded  map[[2]string]*source
	// chain names the files that are being read, outermost first.
	chain            []string
	size             int64
	unread, standard []*document.Value
}

func (im *importer) load(name, namespace string, importedAt document.Place) (*source, error) {
	path := hostfs.PathFrom(im.workDir, name)
	isSame := func(outer string) bool { return hostfs.PathFrom(im.workDir, outer) == path }
	if start := slices.IndexFunc(im.chain, isSame); start >= 0 {
		return nil, errorAt(importedAt, "the imports form a cycle: %s -> %s", strings.Join(im.chain[start:], " -> "), name)
	}
	key := [2]string{path, namespace}
	if doc := im.loaded[key]; doc != nil {
		return doc, nil
	}
	root, err := document.ReadFile(im.workDir, name, document.Options{Dialect: document.Cloudify, Limits: im.limits})
	if err != nil {
		unread := diag.From(diag.Blueprint, err)[0]
		unread.Range = cmp.Or(unread.Range, importedAt.Range())
		return nil, unread
	}
	doc := &source{name: name, namespace: namespace, root: root}
	if im.main == nil {
		im.main = doc
	}
	im.loaded[key] = doc
	im.size += doc.root.Size()
	if err := im.checkLimits(); err != nil {
		return nil, importedAt.Errorf(diag.Limit, "%w", err)
	}

	im.chain = append(im.chain, name)
	defer func() { im.chain = im.chain[:len(im.chain)-1] }()
	for _, item := range doc.root.Get("imports").Items() {
		if err := im.follow(doc, item); err != nil {
			return nil, err
		}
	}
	return doc, nil
}

func (im *importer) checkLimits() error {
	name := im.main.name + ", with its imports,"
	if err := im.limits.Check(limits.TreeFiles, int64(len(im.loaded)), name); err != nil {
		return err
	}
	if err := im.limits.Check(limits.Nesting, int64(len(im.chain)), name); err != nil {
		return err
	}
	return im.limits.Check(limits.TreeSize, im.size, name)
}

func (im *importer) follow(doc *source, item *document.Value) error {
	// A mapping is a plugin with its properties.
	target := item.Text()
	if keys := item.Entries().Keys(); len(keys) == 1 {
		target = keys[0]
	}
	if target == "" {
		return errorAt(item.At, "an import must be a path or an address, not %s", item.Kind())
	}
	namespace := doc.namespace
	if end := strings.LastIndex(target, tfplugin.NamespaceDelimiter); end > 0 {
		end += len(tfplugin.NamespaceDelimiter)
		namespace, target = namespace+target[:end], target[end:]
	}

	scheme, _, _ := strings.Cut(target, ":")
	address, _ := url.Parse(target)
	switch {
	case isWorkflowsFile(target) && scheme == target:
		im.standard = append(im.standard, document.New(target, item.At))
	case scheme == "plugin" || isSpec(target, address):
		im.standard = append(im.standard, document.New(target, item.At))
		return nil
	case scheme == "file" && address != nil:
		target = address.Path + address.Opaque
	case slices.Contains([]string{"http", "https", "ftp", "blueprint"}, scheme):
		im.unread = append(im.unread, document.New(target, item.At))
		return nil
	}
	imported, err := im.load(im.locate(doc, target), namespace, item.At)
	doc.imports = append(doc.imports, imported)
	return err
}

// isSpec reports whether an import is of the types of Cloudify or of one of its plugins, which deploy nothing.
func isSpec(target string, address *url.URL) bool {
	if address == nil {
		return false
	}
	host := strings.TrimPrefix(address.Hostname(), "www.")
	return strings.HasPrefix(target, "cloudify/types/") ||
		(host == "cloudify.co" || host == "getcloudify.org") && strings.HasPrefix(address.Path, "/spec/")
}

// locate looks beside the importing file, as a manager does, and then where cfy would if run in the blueprint's folder.
func (im *importer) locate(doc *source, target string) string {
	version := strings.TrimPrefix(im.main.root.Get("tosca_definitions_version").Text(), "cloudify_dsl_")
	extension := filepath.Ext(target)
	versioned := strings.TrimSuffix(target, extension) + "_" + version + extension
	candidates := []string{
		hostfs.PathFrom(filepath.Dir(doc.name), target),
		hostfs.PathFrom(filepath.Dir(im.main.name), versioned),
		hostfs.PathFrom(filepath.Dir(im.main.name), target),
	}
	for _, name := range candidates {
		if _, err := os.Stat(hostfs.PathFrom(im.workDir, name)); err == nil {
			return name
		}
	}
	return candidates[0]
}
