package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// prepareSSH tells git how to run ssh for the repository.
func (f *Fetcher) prepareSSH(ctx context.Context, repo *repository) error {
	u, key := repo.addr.url, repo.addr.login.sshKey
	if repo.addr.fromHome {
		repo.remote = u.User.Username() + "@" + u.Host + ":" + strings.TrimPrefix(u.Path, "/")
	}
	var args []string
	if f.options.Shared {
		ip, err := f.resolveOne(ctx, u.Hostname())
		if err != nil {
			return err
		}
		if key == "" {
			return errors.New("this machine's own SSH keys are not used, since it is shared; " +
				"add ?sshkey=BASE64 to the source, or fetch over HTTPS with a username and password")
		}
		knownAs := u.Hostname()
		if cmp.Or(u.Port(), "22") != "22" {
			knownAs = "[" + knownAs + "]:" + u.Port()
		}
		args = []string{"-F", os.DevNull, "-o", "HostName=" + ip, "-o", "HostKeyAlias=" + knownAs, "-o", "CheckHostIP=no",
			"-o", "StrictHostKeyChecking=yes", "-o", "UpdateHostKeys=no", "-o", "IdentityAgent=none",
			"-o", "PreferredAuthentications=publickey"}
		if home := f.machine().get("HOME"); home != "" {
			args = append(args, "-o", `UserKnownHostsFile="`+filepath.Join(home, ".ssh", "known_hosts")+`"`)
		}
	} else if key == "" {
		// The user's own choice of command, in git's configuration or the environment, stands.
		return nil
	}
	keyFile := filepath.Join(repo.dir, "key")
	// ssh refuses a key whose last line has no end, or whose lines end as on Windows.
	if err := os.WriteFile(keyFile, []byte(strings.ReplaceAll(key, "\r\n", "\n")+"\n"), 0o600); err != nil {
		return err
	}
	args = append(args, "-i", keyFile, "-o", "IdentitiesOnly=yes", "-o", "BatchMode=yes",
		"-o", fmt.Sprintf("ConnectTimeout=%.0f", connectTimeout.Seconds()), "-o", "ServerAliveInterval=20")
	command := cmp.Or(f.own().get("GIT_SSH_COMMAND"), "ssh")
	for i, arg := range args { // git gives the command to a shell, which takes a variable in quotes as it is.
		variable := "CFY_TFPOLICY_SSH_" + strconv.Itoa(i)
		command, repo.env = command+` "$`+variable+`"`, append(repo.env, variable+"="+arg)
	}
	repo.env = append(repo.env, "GIT_SSH_COMMAND="+command)
	return nil
}
