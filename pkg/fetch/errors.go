package fetch

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/diag"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

var (
	errOffline    = errors.New("it needs the network, and the check is offline")
	errNoMetadata = errors.New("credentials are never taken from a metadata service")
)

// diagnose makes the diagnostic in which every error of a download leaves the package, cleared of secrets.
func diagnose(name string, err error, secrets []string) error {
	message := fmt.Sprintf("cannot fetch %s: %s", scrub(name, nil), scrub(err.Error(), secrets))
	return Classified(diag.Diagnostic{Code: diag.Fetch, Message: message, Err: err})
}

// Classified marks a diagnostic whose cause is a limit, or a download that may succeed later.
func Classified(diagnostic diag.Diagnostic) diag.Diagnostic {
	if limits.IsExceeded(diagnostic) {
		diagnostic.Code = diag.Limit
	}
	diagnostic.Transient = diagnostic.Transient || IsTransient(diagnostic)
	return diagnostic
}

// transientError is an error of the network or the server that a later try may not meet.
type transientError struct{ error }

func (e transientError) Unwrap() error { return e.error }

// IsTransient reports whether the same fetch may succeed later.
func IsTransient(err error) bool {
	_, is := errors.AsType[transientError](err)
	return is
}

// networkError marks a refused, broken or silent connection as transient, and not a wrong name or certificate.
// net/http exports no type for the errors of HTTP/2, so those are known by their words.
func networkError(err error) error {
	if dns, ok := errors.AsType[*net.DNSError](err); err == nil || IsTransient(err) || ok && dns.IsNotFound {
		return err
	}
	operation, failed := errors.AsType[*net.OpError](err)
	timeout, timed := errors.AsType[net.Error](err)
	if failed && (operation.Op == "dial" || operation.Op == "read" || operation.Op == "write") ||
		timed && timeout.Timeout() || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.ECONNRESET) ||
		containsAny(err.Error(), "stream error", "GOAWAY", "connection lost", "server closed", "server misbehaving") {
		return transientError{err}
	}
	return err
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// statusError is an HTTP answer other than success.
type statusError struct {
	code   int
	host   string
	header http.Header
}

func newStatusError(code int, host string, header http.Header) error {
	err := &statusError{code, host, header}
	if code == http.StatusTooManyRequests || code == http.StatusRequestTimeout ||
		code >= 500 && code != http.StatusNotImplemented {
		return transientError{err}
	}
	return err
}

func (e *statusError) Error() string {
	message := fmt.Sprintf("%s answered %d %s", e.host, e.code, http.StatusText(e.code))
	switch e.code {
	case http.StatusUnauthorized, http.StatusForbidden, http.StatusProxyAuthRequired:
		return message + "; check the credentials for that host"
	case http.StatusNotFound:
		return message + "; check the address, and the credentials if it is private"
	}
	return message
}

// isDenied reports whether the server may have answered otherwise to other credentials.
func isDenied(err error) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && slices.Contains([]int{http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound}, status.code)
}
