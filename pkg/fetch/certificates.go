package fetch

import (
	"crypto/x509"
	"fmt"
	"os"
)

func certificateVariables() []string {
	return []string{"GIT_SSL_CAINFO", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "AWS_CA_BUNDLE"}
}

// certificateFiles lists the private certificate authorities that the environment names. A blueprint can set these
// variables, so a name may be missing here or lead to a device, and only regular files of a sane size count.
func (f *Fetcher) certificateFiles() []string {
	var files []string
	for _, name := range certificateVariables() {
		file := f.absolute(f.machine().get(name))
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() > 0 && info.Size() <= maxDocument {
			files = append(files, file)
		}
	}
	return files
}

// certificateAuthorities returns nil for the system's alone, which are then read only if a fetch uses TLS.
func (f *Fetcher) certificateAuthorities(needed bool) (*x509.CertPool, error) {
	files := f.certificateFiles()
	if !needed || len(files) == 0 {
		return nil, nil
	}
	pool, err := x509.SystemCertPool()
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		certificates, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("reading the certificate authorities: %w", err)
		}
		if !pool.AppendCertsFromPEM(certificates) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", file)
		}
	}
	return pool, nil
}
