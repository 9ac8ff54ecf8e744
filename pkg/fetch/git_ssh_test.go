package fetch

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mattn/go-shellwords"
	"golang.org/x/crypto/ssh"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
)

func newSSHKey() (ssh.Signer, string) {
	_, key, err := ed25519.GenerateKey(nil)
	check(err)
	return must(ssh.NewSignerFromKey(key)), string(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(key, ""))))
}

// serveSSH serves the forge to the holder of the returned key, and enters its own key in known_hosts as git.example.test.
func (g *forge) serveSSH() (port, key string) {
	user, key := newSSHKey()
	host, _ := newSSHKey()
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(offered.Marshal(), user.PublicKey().Marshal()) {
			return nil, errors.New("unknown key")
		}
		return nil, nil
	}}
	config.AddHostKey(host)
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	g.t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go g.serveSessions(conn, config)
		}
	}()
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	write(g.t, g.home, ".ssh/known_hosts",
		"[git.example.test]:"+port+",[127.0.0.1]:"+port+" "+string(ssh.MarshalAuthorizedKey(host.PublicKey())))
	return port, key
}

func (g *forge) serveSessions(conn net.Conn, config *ssh.ServerConfig) {
	defer conn.Close()
	_, channels, requests, err := ssh.NewServerConn(conn, config)
	if err != nil {
		return
	}
	go ssh.DiscardRequests(requests)
	for offered := range channels {
		channel, requests, err := offered.Accept()
		check(err)
		for request := range requests {
			_ = request.Reply(request.Type == "exec", nil)
			if request.Type != "exec" {
				continue
			}
			var payload struct{ Command string }
			check(ssh.Unmarshal(request.Payload, &payload))
			command := exec.Command("git", "upload-pack", must(shellwords.Parse(payload.Command))[1])
			command.Dir, command.Stdout, command.Stderr = g.dir, channel, channel.Stderr()
			stdin := must(command.StdinPipe())
			go func() { _, _ = io.Copy(stdin, channel); stdin.Close() }()
			_ = command.Run()
			_, _ = channel.SendRequest("exit-status", false,
				ssh.Marshal(struct{ Status uint32 }{uint32(command.ProcessState.ExitCode())}))
			channel.Close()
		}
	}
}

func TestSSHWithTheUsersSetup(t *testing.T) {
	testkit.Need(t, "ssh")
	g := newForge(t)
	first := g.commit("r.git", "main", saying("first"))
	g.commit("r.git", "main", module())
	port, key := g.serveSSH()
	command := "GIT_SSH_COMMAND=ssh -F /dev/null -o IdentityAgent=none -o UserKnownHostsFile=" +
		g.home + "/.ssh/known_hosts -p " + port
	f := g.fetcher(Options{Environment: []string{command + " -i " + write(t, g.home, "key", key)}})

	source(t, f, "git@127.0.0.1:r.git").has(module(), ".")
	source(t, f, "git@127.0.0.1:missing.git").fails("does not appear to be a git repository")
	child(t, f, "git@127.0.0.1:"+g.dir+"/r.git//modules?ref=main").has(module(), "modules")
	child(t, f, "git::ssh://git@127.0.0.1"+g.dir+"/r.git?ref="+first).has(saying("first"), ".")

	keyless := g.fetcher(Options{Environment: []string{command}})
	source(t, keyless, "git@127.0.0.1:r.git?sshkey="+base64.StdEncoding.EncodeToString([]byte(key))).has(module(), ".")
}

func TestSSHOnASharedMachine(t *testing.T) {
	testkit.Need(t, "ssh")
	g := newForge(t)
	g.commit("r.git", "main", module())
	port, key := g.serveSSH()
	_, wrongKey := newSSHKey()
	own := write(t, g.home, ".ssh/id_ed25519", key)
	f := g.fetcher(Options{Shared: true, Environment: []string{"GIT_SSH_COMMAND=ssh -i " + own}})
	f.options.TempDir = filepath.Join(t.TempDir(), `it's "$HOME"`) // The key's path reaches ssh through a shell.
	check(os.Mkdir(f.options.TempDir, 0o700))
	at := func(host string) string { return "git::ssh://git@" + host + ":" + port + g.dir + "/r.git" }
	with := func(key string) string { return "?sshkey=" + base64.StdEncoding.EncodeToString([]byte(key)) }

	child(t, f, at("git.example.test")).fails("own SSH keys are not used")
	child(t, f, at("git.example.test")+with(wrongKey)).fails("Permission denied")
	child(t, f, at("stranger.example.test")+with(key)).fails("known_hosts")
	savedOnWindows := strings.ReplaceAll(strings.TrimSpace(key), "\n", "\r\n")
	source(t, f, at("git.example.test")+with(savedOnWindows)).has(module(), ".").named(at("git.example.test"))
	child(t, f, at("git.example.test")+"?ref=main").has(module(), ".")
}

func TestSSHHostIsChecked(t *testing.T) {
	testkit.Need(t, "git")
	n := newNetwork(t)
	n.names["named.example.test"] = "169.254.1.1"
	// With no ssh on git's PATH, nothing could connect even if the check were gone.
	f := n.fetcher(Options{Shared: true, Environment: []string{"PATH=" + filepath.Join(os.DevNull, "bin")}})
	child(t, f, "git@named.example.test:r.git?sshkey=QQ==").fails("link-local or metadata")
}
