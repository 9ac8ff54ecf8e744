package format

import (
	"context"
	"encoding/json"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/internal/testkit"
	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

// probe opens the pages at the width of a phone, uses them as a reader would, and writes down what it sees.
const probe = `<!DOCTYPE html><pre id="seen"></pre>
<iframe src="/sample" width="360" style="color-scheme: light"></iframe>
<iframe src="/crowd" width="360" style="color-scheme: dark"></iframe>
<iframe src="/hostile" width="360"></iframe>
<script>
onload = () => {
  const pages = [...document.querySelectorAll("iframe")].map(frame => frame.contentDocument);
  const [sample, crowd, hostile] = pages;
  const visible = (page, selector) => [...page.querySelectorAll(selector)].filter(e => e.checkVisibility()).length;
  const seen = {
    Verdicts: pages.map(page => page.querySelector("h1").innerText),
    Dark: [sample, crowd].map(page => page.defaultView.getComputedStyle(page.body).backgroundColor.match(/\d+/)[0] < 128),
    Overflow: pages.map(page => page.documentElement.scrollWidth > page.documentElement.clientWidth),
    Marked: sample.querySelector("mark").innerText,
    Issues: [visible(sample, "#issues article"), visible(crowd, "#issues article")],
    Groups: [visible(crowd, "#issues .card")],
    Injected: hostile.querySelectorAll("script, img, a").length,
    Message: hostile.querySelector("#issues .message").innerText,
  };
  crowd.querySelector("#show-warning").click();
  seen.Groups.push(visible(crowd, "#issues .card"));
  crowd.querySelector("#issues summary").click();
  seen.Issues.push(visible(crowd, "#issues article"));
  document.querySelector("#seen").textContent = JSON.stringify(seen);
};
</script>`

type observations struct {
	Verdicts        []string
	Dark, Overflow  []bool
	Marked, Message string
	Issues, Groups  []int
	Injected        int
}

func TestPageInABrowser(t *testing.T) {
	pages := map[string]string{
		"/":        probe,
		"/sample":  written(t, "html", sample()),
		"/crowd":   written(t, "html", concluded(crowd(500), report.Gate{FailOn: report.Never})),
		"/hostile": written(t, "html", saturated(hostile)),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		page, found := pages[request.URL.Path]
		if !found && request.URL.Path != "/favicon.ico" {
			t.Errorf("a page asked for %s", request.URL)
		}
		_, _ = io.WriteString(w, page)
	}))
	defer server.Close()

	dom := browse(t, server.URL)
	var seen observations
	match := regexp.MustCompile(`<pre id="seen">(.*)</pre>`).FindStringSubmatch(dom)
	if match == nil || json.Unmarshal([]byte(html.UnescapeString(match[1])), &seen) != nil {
		t.Fatalf("the probe did not finish:\n%s", dom)
	}
	same(t, "the pages", seen, observations{
		Verdicts: []string{"Failed", "Passed", "Incomplete"},
		Dark:     []bool{false, true},
		Overflow: []bool{false, false, false},
		Marked:   `["0.0.0.0/0"]`,
		Message:  printableText(hostile),
		Issues:   []int{3, 0, 25},
		Groups:   []int{20, 13},
	})
}

// browse returns the document at a loopback address once headless Chromium has loaded it.
func browse(t *testing.T, address string) string {
	t.Helper()
	chromium := testkit.Need(t, "chromium")
	arguments := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--no-proxy-server", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		arguments = append(arguments, "--no-sandbox") // Chromium will not start as root with it.
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(arguments, address)...).Output()
	if err != nil {
		t.Fatalf("running chromium: %v", err)
	}
	return string(dom)
}
