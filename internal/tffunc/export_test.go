package tffunc

// The tests evaluate calls through tfexpr, which imports this package, so they stand outside it.
var (
	Builtins   = builtins
	TextValues = textValues
	GzipText   = gzipText
)

func (l *Library) Options() *Options { return &l.options }
