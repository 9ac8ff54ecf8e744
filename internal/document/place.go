package document

import (
	"bytes"
	"sync"
	"unicode/utf8"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
)

// File is the text that values were read from.
type File struct {
	// Name stands for the file in ranges.
	Name    string
	content []byte

	indexed    sync.Once
	lineStarts []int
	ascii      bool
}

// Place is a token in a file. The zero Place is in no file.
type Place struct {
	File                *File
	line, column, width int32
}

// Start returns the place at which the file begins.
func (f *File) Start() Place {
	return Place{File: f, line: 1, column: 1}
}

// Errorf returns a diagnostic at the place.
func (p Place) Errorf(code diag.Code, format string, args ...any) diag.Diagnostic {
	return diag.Errorf(code, p.Range(), format, args...)
}

// Range returns the span of the token, and the zero Range for a place in no file.
func (p Place) Range() diag.Range {
	if p.File == nil {
		return diag.Range{}
	}
	line, column := int(p.line), int(p.column)
	return diag.Range{Filename: p.File.Name, Start: p.File.pos(line, column), End: p.File.pos(line, column+int(p.width))}
}

func (f *File) pos(line, column int) diag.Pos {
	f.indexed.Do(f.index)
	offset := f.lineStarts[min(max(line, 1), len(f.lineStarts))-1]
	if f.ascii {
		offset = min(offset+column-1, len(f.content))
	} else {
		for range column - 1 {
			_, size := utf8.DecodeRune(f.content[offset:])
			offset += size
		}
	}
	return diag.Pos{Line: line, Column: column, Byte: offset}
}

func (f *File) index() {
	f.lineStarts, f.ascii = []int{0}, true
	if bytes.HasPrefix(f.content, []byte(hostfs.ByteOrderMark)) {
		f.lineStarts[0] = len(hostfs.ByteOrderMark)
	}
	for i, c := range f.content {
		if c == '\n' {
			f.lineStarts = append(f.lineStarts, i+1)
		}
		f.ascii = f.ascii && c < utf8.RuneSelf
	}
}

// after returns the place that follows a text which starts at p.
func (p Place) after(text []byte) Place {
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 {
		p.line, p.column = p.line+int32(bytes.Count(text, []byte("\n"))), 1
		text = text[last+1:]
	}
	p.column += int32(utf8.RuneCount(text))
	return p
}
