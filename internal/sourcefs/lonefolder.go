package sourcefs

import "io/fs"

// LoneFolder returns the name of a folder that is the only entry, as at the top of an archive from GitHub, or else "".
func LoneFolder(entries []fs.DirEntry) string {
	if len(entries) == 1 && entries[0].IsDir() {
		return entries[0].Name()
	}
	return ""
}
