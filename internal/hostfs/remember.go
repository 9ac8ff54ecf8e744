package hostfs

import "io/fs"

// mostKept bounds the bytes that Keep holds in one run.
const mostKept = 64 << 20

// Listing returns the entries of a folder, and calls list only if it has not had them yet. Callers must not change them.
func (d *Disk) Listing(dir string, list func() ([]fs.DirEntry, error)) ([]fs.DirEntry, error) {
	if entries, known := d.listings.Load(dir); known {
		return entries.([]fs.DirEntry), nil
	}
	entries, err := list()
	if err == nil {
		d.listings.Store(dir, entries)
	}
	return entries, err
}

// Keep holds the content of a file that is about to be read again.
func (d *Disk) Keep(name string, content []byte) {
	if d.keptBytes.Add(int64(len(content))) <= mostKept {
		d.kept.Store(name, content)
	}
}

// Take returns what Keep was given for a file, once.
func (d *Disk) Take(name string) (content []byte, found bool) {
	kept, found := d.kept.LoadAndDelete(name)
	content, _ = kept.([]byte)
	return content, found
}
