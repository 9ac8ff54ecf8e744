package regosource

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/bundle"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

const (
	manifestFile   = bundle.ManifestExt
	signaturesFile = ".signatures.json"
)

// readBundle has OPA check the files of a bundle against its manifest and, if there is a key, against its signature.
func readBundle(files []File, key string, bounds limits.Set) (revision string, err error) {
	var verification *bundle.VerificationConfig
	if key != "" {
		if verification, err = verificationFor(files, key); err != nil {
			return "", err
		}
	}
	if slices.ContainsFunc(files, func(f File) bool { return f.isPolicy() && mayOverflow(f.Content, bounds) }) {
		return "", bounds.Exceeded(limits.SyntaxDepth, "a policy")
	}
	read := func(version ast.RegoVersion) (bundle.Bundle, error) {
		return bundle.NewCustomReader(&bundleLoader{files: files}).
			WithBundleVerificationConfig(verification).WithSkipBundleVerification(verification == nil).
			WithRegoVersion(version).WithCapabilities(ParserOptions(version).Capabilities).
			WithLazyLoadingMode(true). // The documents are parsed later, with those of the other sources.
			Read()
	}
	// A manifest from before OPA 1.0 does not say which version of Rego its bundle is in.
	content, err := read(ast.RegoV1)
	if _, isSyntax := errors.AsType[ast.Errors](err); isSyntax {
		if old, oldErr := read(ast.RegoV0); oldErr == nil {
			content, err = old, nil
		}
	} else if err != nil && verification != nil {
		err = fmt.Errorf("it cannot be verified with the policy key: %w", err)
	}
	if err == nil && content.Type() == bundle.DeltaBundleType {
		err = errors.New("it is a delta bundle, which holds only changes")
	}
	return content.Manifest.Revision, err
}

// verificationFor takes the algorithm from the signature. It refuses those with a shared secret, since anyone could sign
// with the public key as that secret.
func verificationFor(files []File, key string) (*bundle.VerificationConfig, error) {
	block, _ := pem.Decode([]byte(strings.TrimLeft(key, hostfs.ByteOrderMark+" \t\r\n")))
	if block == nil || strings.Contains(block.Type, "PRIVATE") {
		return nil, errors.New("the policy key is not a public key in PEM")
	}
	var signed bundle.SignaturesConfig
	at := slices.IndexFunc(files, func(f File) bool { return f.Path == signaturesFile })
	if at < 0 || json.Unmarshal(files[at].Content, &signed) != nil || len(signed.Signatures) == 0 {
		return nil, errors.New("it is not signed; sign it with opa build --signing-key")
	}
	var header struct{ Alg string }
	encoded, _, _ := strings.Cut(signed.Signatures[0], ".")
	decoded, _ := base64.RawURLEncoding.DecodeString(encoded)
	if json.Unmarshal(decoded, &header) != nil || header.Alg == "none" || strings.HasPrefix(header.Alg, "HS") {
		return nil, fmt.Errorf("its signature, of the kind %q, was not made with a private key", header.Alg)
	}
	const id = "policy_key"
	config := &bundle.KeyConfig{Key: string(pem.EncodeToMemory(block)), Algorithm: header.Alg}
	return bundle.NewVerificationConfig(map[string]*bundle.KeyConfig{id: config}, id, "", nil), nil
}

// bundleLoader gives OPA the files as they were read, so that what it verifies is what is then compiled.
type bundleLoader struct {
	bundle.DirectoryLoader // The reader calls only NextFile.
	files                  []File
}

func (l *bundleLoader) NextFile() (*bundle.Descriptor, error) {
	if len(l.files) == 0 {
		return nil, io.EOF
	}
	next := l.files[0]
	l.files = l.files[1:]
	return bundle.NewDescriptor(next.Name, "/"+next.Path, bytes.NewReader(next.Content)), nil
}
