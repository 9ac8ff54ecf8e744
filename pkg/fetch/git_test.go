package fetch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/limits"
)

// forge is a folder of real repositories, served by git's own HTTP backend.
type forge struct {
	*network
	dir     string
	backend http.Handler
}

func newForge(t *testing.T) *forge {
	t.Parallel()
	g := &forge{network: newNetwork(t), dir: t.TempDir()}
	backend := &cgi.Handler{
		Path: testkit.Need(t, "git"), Args: []string{"http-backend"}, Stderr: io.Discard, Logger: log.New(io.Discard, "", 0),
		Env: []string{"GIT_PROJECT_ROOT=" + g.dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1"},
	}
	g.backend = backend
	g.Handle("/", backend)
	g.Handle("/private/", private(backend))
	return g
}

func (g *forge) git(repo, input string, args ...string) string {
	g.t.Helper()
	command := exec.Command("git", append([]string{"--git-dir", filepath.Join(g.dir, repo)}, args...)...)
	command.Env, command.Stdin = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}, strings.NewReader(input)
	output, err := command.CombinedOutput()
	if err != nil {
		g.t.Fatalf("git %s: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

// commit replaces the files of a branch. A content that starts with "@" pins a submodule.
func (g *forge) commit(repo, branch string, tree files) string {
	g.t.Helper()
	if _, err := os.Stat(filepath.Join(g.dir, repo)); err != nil {
		check(os.MkdirAll(filepath.Join(g.dir, repo), 0o700))
		g.git(repo, "", "init", "--bare", "--template=", "--initial-branch=main")
	}
	stream := "commit refs/heads/" + branch + "\nmark :1\ncommitter T <t@example.test> 0 +0000\ndata 0\n"
	if _, err := os.Stat(filepath.Join(g.dir, repo, "refs/heads", branch)); err == nil {
		stream += "from refs/heads/" + branch + "^0\ndeleteall\n"
	}
	for name, content := range tree {
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			stream += fmt.Sprintf("M 120000 inline %s\ndata %d\n%s\n", name, len(target), target)
		} else if pin, isPin := strings.CutPrefix(content, "@"); isPin {
			stream += fmt.Sprintf("M 160000 %s %s\n", pin, name)
		} else {
			stream += fmt.Sprintf("M 100644 inline %s\ndata %d\n%s\n", name, len(content), content)
		}
	}
	return g.git(repo, stream+"\nget-mark :1\n", "fast-import", "--quiet")
}

// eachWay runs a test with git on the network by itself, and behind the relay.
func (g *forge) eachWay(test func(f *Fetcher)) {
	test(g.fetcher(Options{}))
	test(g.fetcher(Options{Shared: true}))
}

func saying(text string) files { return files{"main.tf": text} }

func TestGitRefs(t *testing.T) {
	g := newForge(t)
	first := g.commit("r.git", "main", saying("first"))
	g.git("r.git", "", "-c", "user.name=T", "-c", "user.email=t@example.test", "tag", "-a", "-m", "v1", "v1", first)
	g.commit("r.git", "main", module())
	g.commit("r.git", "feature/x", saying("feature"))
	g.commit("r.git", "v1-fixes", saying("fixes"))
	g.commit("r.git", "cafe", saying("cafe"))
	url := "git::" + g.secure.URL + "/r.git"
	g.eachWay(func(f *Fetcher) {
		source(t, f, g.secure.URL+"/r.git").has(module(), ".")
		child(t, f, url+"//modules/net").has(module(), "modules/net").named(url)
		for ref, want := range map[string]string{"v1": "first", "refs/tags/v1": "first",
			"feature/x": "feature", "cafe": "cafe", first: "first", first[:8]: "first"} {
			child(t, f, url+"?ref="+ref).has(saying(want), ".").named(url + "?ref=" + ref)
		}
		for _, ref := range []string{"v9", "abcdef12", strings.Repeat("a", 40)} {
			child(t, f, url+"?ref="+ref).fails("no branch, tag or commit")
		}
		child(t, f, "git::"+g.secure.URL+"/missing.git").fails("ound")
	})
}

// What each name gives was compared with `tofu get`.
func TestGitNamesThatOnlyACloneResolves(t *testing.T) {
	g := newForge(t)
	first := g.commit("r.git", "main", saying("first"))
	second := g.commit("r.git", "main", saying("second"))
	g.commit("r.git", "main", module())
	g.commit("r.git", "dev", saying("dev"))
	g.commit("r.git", "both", saying("branch"))
	g.commit("r.git", "origin/dev", saying("a branch of that name"))
	g.git("r.git", "", "tag", "v1", first)
	g.git("r.git", "", "tag", "origin/both", first)
	f, url := g.fetcher(Options{}), "git::"+g.plain.URL+"/r.git"
	for ref, want := range map[string]files{
		"origin/main": module(), "origin": module(), "origin/HEAD": module(), "HEAD": module(), "@": module(),
		"origin/dev": saying("dev"), "refs/remotes/origin/dev": saying("dev"), "origin/both": saying("first"),
		"remotes/origin/main~1": saying("second"), "main~2": saying("first"), "origin/HEAD^": saying("second"),
		"v1^{}": saying("first"), "tags/v1": saying("first"), "v1-1-g" + second[:8]: saying("second"),
	} {
		child(t, f, url+"?ref="+ref).has(want, ".")
	}
	child(t, f, url+"///modules/net?ref=origin/main").has(module(), "modules/net")
	child(t, f, url+"?ref=origin/none").fails("no branch, tag or commit")
	child(t, f, url+"?ref=HEAD~1").fails("relative to HEAD")
	child(t, f, url+"?ref=^main").fails("not the name of a branch")

	g.commit("policies.rego", "main", module())
	source(t, f, "git::"+g.plain.URL+"/policies.rego").has(module(), ".")
}

func TestGitTagAndBranchOfOneName(t *testing.T) {
	g := newForge(t)
	tagged := g.commit("r.git", "other", saying("tag"))
	for _, name := range []string{"main", "v1"} {
		g.commit("r.git", name, saying("branch"))
		g.git("r.git", "", "tag", name, tagged)
	}
	f, url := g.fetcher(Options{}), "git::"+g.plain.URL+"/r.git"
	child(t, f, url+"?ref=v1").has(saying("tag"), ".")
	child(t, f, url+"?ref=v1&depth=1").has(saying("branch"), ".")
	child(t, f, url+"?ref=main").has(saying("branch"), ".")
	source(t, f, url+"?ref=v1").has(saying("branch"), ".")
}

func TestGitOlderServers(t *testing.T) {
	g := newForge(t)
	first := g.commit("r.git", "main", saying("first"))
	g.commit("r.git", "main", saying("second"))
	g.git("r.git", "", "update-server-info")
	g.Handle("/dumb/", http.StripPrefix("/dumb", http.FileServer(http.Dir(g.dir))))
	g.HandleFunc("/v0/", func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Git-Protocol")
		http.StripPrefix("/v0", g.backend).ServeHTTP(w, r)
	})
	g.eachWay(func(f *Fetcher) {
		child(t, f, "git::"+g.plain.URL+"/dumb/r.git").has(saying("second"), ".")
		child(t, f, "git::"+g.plain.URL+"/v0/r.git?ref="+first).has(saying("first"), ".")
	})
}

func TestGitShorthandsAndRedirects(t *testing.T) {
	g := newForge(t)
	g.commit("acme/net.git", "main", module())
	g.Handle("a.example.test/old.git/",
		private(http.RedirectHandler("https://b.example.test/acme/net.git/info/refs?service=git-upload-pack", http.StatusFound)))
	g.Handle("/sso.git/", http.RedirectHandler("/login", http.StatusFound))
	g.serve("/login", "<html>")
	g.names["named.example.test"] = "169.254.1.1"
	g.Handle("/inward.git/", http.RedirectHandler("https://named.example.test/info/refs", http.StatusFound))
	proxy, proxied := newProxy(g.network)
	f := g.fetcher(Options{Shared: true, Environment: []string{"HTTPS_PROXY=" + proxy, "NO_PROXY=.example.test"}})

	child(t, f, "github.com/acme/net//modules").has(module(), "modules").named("github.com/acme/net")
	child(t, f, "bitbucket.org/acme/net?ref=main").has(module(), ".")
	if proxied.Load() == 0 {
		t.Error("the proxy was not used")
	}
	sourceWith(t, f, alice("https://a.example.test/old.git")).has(module(), ".")
	g.wantAnonymous("b.example.test")
	child(t, f, "git::https://a.example.test/sso.git").fails("login page")
	child(t, f, "git::https://a.example.test/inward.git").fails("link-local or metadata")
}

func TestGitProtocolHostIsChecked(t *testing.T) {
	n := newNetwork(t)
	n.names["named.example.test"] = "169.254.1.1"
	f := n.fetcher(Options{Shared: true})
	if got, err := f.pinned(t.Context(),
		*must(parseAddress("git://a.example.test/r", false)).url); got != "git://127.0.0.1:9418/r" {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := f.pinned(t.Context(), *must(parseAddress("git://named.example.test/r", false)).url); !errors.Is(err,
		errForbiddenHost) {
		t.Errorf("got %v", err)
	}
}

func TestGitCredentials(t *testing.T) {
	g := newForge(t)
	g.commit("private/a.git", "main", saying("a"))
	g.commit("private/b.git", "main", saying("b"))
	url := "git::" + g.secure.URL + "/private/"
	g.eachWay(func(f *Fetcher) {
		child(t, f, url+"b.git").fails("credentials")
		sourceWith(t, f, alice(url+"a.git")).has(saying("a"), ".")
		child(t, f, url+"b.git").has(saying("b"), ".")
		source(t, f, strings.Replace(url, "://", "://alice:SECRET@", 1)+"a.git").fails("401")
	})

	write(t, g.home, ".gitconfig", "[credential]\nhelper = \"!f() { echo username=alice; echo 'password="+password+"'; }; f\"\n")
	child(t, g.fetcher(Options{}), url+"a.git").has(saying("a"), ".")
	child(t, g.fetcher(Options{}), strings.Replace(url, "://", "://organisation@", 1)+"a.git").has(saying("a"), ".")
	write(t, g.home, ".netrc", "machine 127.0.0.1 login alice password "+password+"\n")
	child(t, g.fetcher(Options{Shared: true}), url+"a.git").fails("401")
}

func TestGitIsNeverToldThePassword(t *testing.T) {
	g := newForge(t)
	g.commit("private/a.git", "main", module())
	// git starts its HTTP helper from GIT_EXEC_PATH, so a wrapper there sees all that git was given.
	helpers, record := t.TempDir(), filepath.Join(t.TempDir(), "record")
	check(os.Chmod(write(t, helpers, "git-remote-http",
		fmt.Sprintf("#!/bin/sh\n{ echo \"$@\"; env; git config --list; } >>'%s'\nexec '%s/git-remote-http' \"$@\"\n",
			record, g.git("", "", "--exec-path"))), 0o700))
	f := g.fetcher(Options{Environment: []string{"GIT_EXEC_PATH=" + helpers}})
	sourceWith(t, f, alice(g.plain.URL+"/private/a.git")).has(module(), ".")
	if told := string(must(os.ReadFile(record))); containsAny(told, "w0rd", "alice", "Basic") {
		t.Errorf("git was told:\n%s", told)
	}
}

func TestRelayNeedsItsPass(t *testing.T) {
	n := newNetwork(t)
	relay := must(n.fetcher(Options{}).startRelay(t.Context(), must(parseAddress("git::https://a.example.test/r.git", false))))
	defer relay.close()
	response, err := new(http.Transport).RoundTrip(must(http.NewRequest(http.MethodGet, relay.remote+refsPath, nil)))
	check(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusForbidden || len(n.seen("")) > 0 {
		t.Errorf("got %s", response.Status)
	}
}

func TestGitInsideAHook(t *testing.T) {
	g := newForge(t)
	tree := files{"main.tf": "a\n", "link.tf": "-> main.tf", "out": "-> .."}
	g.commit("r.git", "main", tree)
	write(t, g.home, ".gitconfig", "[core]\nautocrlf = true\n")
	own := t.TempDir()
	f := g.fetcher(Options{Environment: []string{"GIT_DIR=" + own, "GIT_WORK_TREE=" + own, "GIT_INDEX_FILE=" + own + "/index"}})
	child(t, f, "git::"+g.plain.URL+"/r.git").has(tree, ".")
	child(t, f, "git::"+g.plain.URL+"/r.git//out").fails("escapes")
	if touched := readTree(own); len(touched) > 0 {
		t.Errorf("git wrote %v", touched)
	}
}

func TestLocalGitIsTheOperatorsAlone(t *testing.T) {
	g := newForge(t)
	g.commit("r.git", "main", module())
	f := g.fetcher(Options{WorkDir: g.dir, Offline: true})
	for _, location := range []string{"git::file://" + g.dir + "/r.git?ref=main", "git::" + g.dir + "/r.git", "git::./r.git"} {
		source(t, f, location).has(module(), ".")
		child(t, f, location).fails("this machine's files")
	}
}

func withSubmodule(url, commit string) files {
	return files{".gitmodules": "[submodule \"a.b\"]\npath = vendor/lib\nurl = " + url + "\n", "vendor/lib": "@" + commit}
}

func TestGitSubmodules(t *testing.T) {
	g := newForge(t)
	leaf := g.commit("leaf.git", "main", saying("pinned"))
	g.commit("leaf.git", "main", saying("later"))
	middle := withSubmodule("https://b.example.test/leaf.git", leaf)
	top := withSubmodule("../middle.git", g.commit("private/middle.git", "main", middle))
	g.commit("private/top.git", "main", top)
	g.commit("r.git", "local", withSubmodule(g.dir+"/leaf.git", leaf))
	g.commit("r.git", "file", withSubmodule("file://"+g.dir+"/leaf.git", leaf))
	g.commit("r.git", "inward", withSubmodule("https://named.example.test/leaf.git", leaf))
	g.commit("r.git", "unlisted", files{".gitmodules": "", "lib": "@" + leaf})
	unwanted := withSubmodule("../missing.git\nupdate = none", leaf)
	g.commit("r.git", "unwanted", unwanted)
	g.names["named.example.test"] = "169.254.1.1"

	f, url := g.fetcher(Options{Shared: true}), "git::https://a.example.test"
	sourceWith(t, f, alice(url+"/private/top.git")).has(files{
		".gitmodules": top[".gitmodules"], "vendor/lib/.gitmodules": middle[".gitmodules"],
		"vendor/lib/vendor/lib/main.tf": "pinned",
	}, ".")
	g.wantAnonymous("b.example.test")
	source(t, f, url+"/r.git?ref=local").fails("this machine's files")
	source(t, f, url+"/r.git?ref=file").fails("this machine's files")
	source(t, f, url+"/r.git?ref=inward").fails("link-local or metadata")
	source(t, f, url+"/r.git?ref=unlisted").fails("no URL for the submodule")
	source(t, f, url+"/r.git?ref=unwanted").has(files{".gitmodules": unwanted[".gitmodules"]}, ".")
}

func TestGitLimits(t *testing.T) {
	g := newForge(t)
	g.commit("r.git", "packed", saying(noise(256<<10)))
	g.commit("r.git", "unpacked", saying(strings.Repeat("#", 256<<10)))
	// Ten levels of ten folders: a small history with more files than a disk holds.
	entry := "100644 blob " + g.git("r.git", "", "hash-object", "-w", "--stdin")
	for range 10 {
		var listing string
		for i := range 10 {
			listing += fmt.Sprintf("%s\t%d\n", entry, i)
		}
		entry = "040000 tree " + g.git("r.git", listing, "mktree")
	}
	commit := g.git("r.git", "", "-c", "user.name=T", "-c", "user.email=t@example.test",
		"commit-tree", "-m", "many", strings.Fields(entry)[2])
	g.git("r.git", "", "branch", "many", commit)

	f := g.fetcher(Options{Limits: limits.Set{}.With(limits.DownloadSize, 64<<10).With(limits.DownloadFiles, 100)})
	url := "git::" + g.plain.URL + "/r.git"
	child(t, f, url+"?ref=packed").fails("history exceeds")
	child(t, f, url+"?ref=unpacked").fails("download_size")
	child(t, f, url+"?ref=many").fails("download_files")
	child(t, f, url).fails("no default branch")
}

// halved breaks off in the middle of the true answer.
func halved(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		next.ServeHTTP(whole, r)
		w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
		_, _ = flushing{w}.Write(whole.Body.Bytes()[:whole.Body.Len()/2])
		panic(http.ErrAbortHandler)
	}
}

func TestGitNetworkFailures(t *testing.T) {
	g := newForge(t)
	g.commit("r.git", "main", module())
	count := 0
	for _, name := range []string{"429", "503", "tried 4 times", "cut short"} {
		for _, step := range []string{"/r.git/info/refs", "/r.git/git-upload-pack"} {
			g.eachWay(func(f *Fetcher) {
				count++
				prefix := fmt.Sprint("/", count)
				backend := http.StripPrefix(prefix, g.backend)
				g.Handle(prefix+"/", backend)
				failure := failures()[name]
				if name == "cut short" {
					failure = halved(backend)
				}
				g.Handle(prefix+step, failingAtFirst(1, failure, backend))
				child(t, f, "git::"+g.plain.URL+prefix+"/r.git").has(module(), ".")
			})
		}
	}
	g.Handle("/down.git/", failures()["503"])
	g.eachWay(func(f *Fetcher) { child(t, f, "git::"+g.plain.URL+"/down.git").failsForNow("503") })
}

func TestCancellingEndsGitAndItsChildren(t *testing.T) {
	g := newForge(t)
	arrived, hungUp := make(chan struct{}), make(chan struct{})
	g.HandleFunc("/hang.git/", func(_ http.ResponseWriter, r *http.Request) {
		arrived <- struct{}{}
		// The connection belongs to a grandchild of the process that was started, and closes when that ends.
		<-r.Context().Done()
		hungUp <- struct{}{}
	})
	g.eachWay(func(f *Fetcher) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { <-arrived; cancel() }()
		if _, err := f.Module(ctx, "git::"+g.plain.URL+"/hang.git", ""); !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
		<-hungUp
	})
}
