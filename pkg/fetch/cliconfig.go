package fetch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	hcl1 "github.com/hashicorp/hcl"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/hostfs"
)

// cliConfig is what the engines' CLI configuration files say about registries. The keys are the labels of the blocks.
type cliConfig struct {
	Hosts             map[string]*hostBlock           `hcl:"host"`
	Credentials       map[string]*credentialsBlock    `hcl:"credentials"`
	CredentialHelpers map[string]*helperBlock         `hcl:"credentials_helper"`
	OCICredentials    map[string]*ociCredentialsBlock `hcl:"oci_credentials"`
	OCIDefaults       *ociDefaultsBlock               `hcl:"oci_default_credentials"`
}

type (
	hostBlock        struct{ Services map[string]any }
	credentialsBlock struct{ Token string }
	helperBlock      struct{ Args []string }
)

// readCLIConfig merges the machine's files. A shared machine's host blocks count too, since they decide what its
// Terraform downloads, but its credentials do not.
func (f *Fetcher) readCLIConfig() (cliConfig, error) {
	all := cliConfig{
		Hosts: map[string]*hostBlock{}, Credentials: map[string]*credentialsBlock{}, CredentialHelpers: map[string]*helperBlock{},
		OCICredentials: map[string]*ociCredentialsBlock{}, OCIDefaults: &ociDefaultsBlock{},
	}
	for _, file := range f.cliConfigFiles() {
		text, err := os.ReadFile(file)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return cliConfig{}, err
		}
		one, ok := parseCLIConfig(string(text))
		if !ok {
			// The library's message may quote a token.
			return cliConfig{}, fmt.Errorf("%s cannot be read as a CLI configuration file; `terraform version` shows why", file)
		}
		copyByHost(all.Hosts, one.Hosts)
		if !f.options.Shared {
			copyByHost(all.Credentials, one.Credentials)
			maps.Copy(all.CredentialHelpers, one.CredentialHelpers)
			maps.Copy(all.OCICredentials, one.OCICredentials)
			all.OCIDefaults = cmp.Or(one.OCIDefaults, all.OCIDefaults)
		}
	}
	return all, nil
}

// parseCLIConfig reads HCL 1 or JSON, as the engines do. HCL 2 would refuse the quoted names in a dev_overrides block.
func parseCLIConfig(text string) (config cliConfig, ok bool) {
	defer func() { _ = recover() }() // The library panics on some files that are cut short.
	ok = hcl1.Decode(&config, strings.TrimPrefix(text, hostfs.ByteOrderMark)) == nil
	return config, ok
}

// cliConfigFiles lists the files, each after those that it outranks. Some may not exist.
func (f *Fetcher) cliConfigFiles() []string {
	home, xdg := f.machine().get("HOME"), f.machine().get("XDG_CONFIG_HOME")
	if named := f.machine().get("TF_CLI_CONFIG_FILE", "TERRAFORM_CONFIG"); named != "" {
		return []string{below(home, ".terraform.d/credentials.tfrc.json"), f.absolute(named)}
	}
	// Where the engine's own file is missing, the other's serves, since the engine is often left at its default.
	main := []string{below(home, ".terraformrc"), below(home, ".tofurc"), below(xdg, "opentofu/tofurc")}
	if f.options.OpenTofu {
		main[0], main[1] = main[1], main[0]
	}
	files := []string{firstExisting(main...)}
	folder := firstExisting(below(home, ".terraform.d"), below(xdg, "opentofu"))
	entries, _ := os.ReadDir(folder) // Most machines have no such folder.
	for _, entry := range entries {
		if strings.HasSuffix(strings.TrimSuffix(entry.Name(), ".json"), ".tfrc") {
			files = append(files, filepath.Join(folder, entry.Name()))
		}
	}
	return files
}

func copyByHost[V any](to, from map[string]V) {
	for _, label := range slices.Sorted(maps.Keys(from)) {
		to[comparableHost(label)] = from[label]
	}
}

// comparableHost is equal for the spellings of one host, which differ in case, punycode or the default port.
func comparableHost(name string) string {
	host, err := svchost.ForComparison(svchost.ForDisplay(name))
	if err != nil {
		return name
	}
	return host.String()
}
