package format

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strings"

	"github.com/cfy-tfpolicy/cfy-tfpolicy/pkg/report"
)

var (
	//go:embed page.html
	pageTemplate string
	//go:embed page.css
	pageStyle string
)

// openEntries is the most entries that a page shows unfolded. Past it, errors stay unfolded if they are that few.
const openEntries = 25

// What page.html shows.
type (
	page struct {
		Headline, Tally string
		Coverage        []string
		Style           template.CSS
		// Long is true if the page needs switches for the severities, and links to its sections.
		Long                    bool
		Filters                 []pageFilter
		Errors, Notes           []article
		Rules, Waived, Unknowns []card
		Roots                   []pageRoot
		Facts                   [][2]string
	}
	pageFilter struct{ Severity, Label string }
	// card is a fold of articles.
	card struct {
		Class, Badge, Name, Title, Count string
		Open                             bool
		Rule                             report.Rule
		Links                            []string
		Articles                         []article
	}
	article struct {
		Message, Detail string
		Snippets        []snippet
		// Count, if set, labels a fold that holds the Instances.
		Count     string
		Instances []instances
		Origins   []string
	}
	// instances are those that have one message in one root. Message is empty where it is the article's.
	instances struct {
		Root, Message string
		Addresses     []string
	}
	pageRoot struct {
		Name, Status string
		ByRank       [3]int
	}
)

func writeHTML(out *bytes.Buffer, v *view) error {
	functions := template.FuncMap{
		"lower": strings.ToLower, "text": printableText,
		"phrases": func(text string) []phrase { return phrasesOf(printableText(text)) },
	}
	layout, err := template.New("page").Funcs(functions).Parse(pageTemplate)
	if err != nil {
		return err
	}
	p := page{
		Headline: v.headline(), Tally: v.tally(), Coverage: v.coverage(), Style: template.CSS(pageStyle),
		Errors: v.remarkArticles(v.Diagnostics), Notes: v.remarkArticles(v.Notes),
		Unknowns: v.unknownCards(), Roots: v.pageRoots(), Facts: v.facts(),
	}
	p.Rules, p.Long = v.ruleCards()
	for i, total := range [...]int{v.Summary.Errors, v.Summary.Warnings, v.Summary.Notices} {
		if name := string(report.Severities()[i]); total > 0 {
			p.Filters = append(p.Filters, pageFilter{name, counted(total, name)})
		}
	}
	for _, same := range byWaiver(v.Waived) {
		p.Waived = append(p.Waived, card{
			Class: "waived", Badge: "waived", Name: same[0].Rule, Title: justification(same[0]), Count: number(len(same)),
			Articles: v.issueArticles(same),
		})
	}
	return layout.Execute(out, p)
}

func (v *view) ruleCards() (cards []card, long bool) {
	entries := map[string]int{}
	for _, same := range byRule(v.Issues) {
		rule, severity := v.rules[same[0].Rule], severityName(same[0].Severity)
		cards = append(cards, card{
			Class: severity, Badge: severity, Name: same[0].Rule, Title: enclosed("Rule: ", rule.Title, ""), Count: number(len(same)),
			Rule: rule, Links: webLinks(rule), Articles: v.issueArticles(same),
		})
		entries[severity] += len(cards[len(cards)-1].Articles)
	}
	long = entries["error"]+entries["warning"]+entries["notice"] > openEntries
	for i := range cards {
		cards[i].Open = !long || cards[i].Class == "error" && entries["error"] <= openEntries
	}
	return cards, long
}

func (v *view) issueArticles(issues []*report.Issue) (articles []article) {
	for _, e := range v.entries(issues) {
		a := article{Message: e.Message, Count: e.count(), Snippets: v.snippets(e)}
		a.Snippets[0].Place = enclosed("", e.Node, " · ") + a.Snippets[0].Place
		for _, same := range groupBy(e.issues, func(i *report.Issue) [2]string { return [2]string{i.Scope().RootName(), i.Message} }) {
			each := instances{Root: same[0].Scope().RootName(), Addresses: distinct(same, addressesOf)}
			if same[0].Message != e.Message {
				each.Message = same[0].Message
			}
			a.Instances = append(a.Instances, each)
		}
		for _, each := range v.originsOf(e) {
			a.Origins = append(a.Origins, each.sentence())
		}
		articles = append(articles, a)
	}
	return articles
}

func (v *view) snippetAt(at place) []snippet {
	return []snippet{{enclosed("", at.scope.Node, " · ") + at.String(), v.quote(at, "")}}
}

func (v *view) remarkArticles(diagnostics []report.Diagnostic) (articles []article) {
	for _, r := range v.remarks(diagnostics) {
		a := article{Message: r.Message, Detail: r.Detail, Snippets: v.snippetAt(r.at)}
		for _, root := range r.scopes {
			a.Instances = append(a.Instances, instances{Root: root})
		}
		if len(r.scopes) > shownNames {
			a.Count = counted(len(r.scopes), "check")
		}
		articles = append(articles, a)
	}
	return articles
}

func (v *view) unknownCards() (cards []card) {
	for _, same := range byCause(report.PointersTo(v.Unknowns)) {
		c := card{Class: "unknown", Badge: "unknown", Title: causeOf(same), Count: number(len(same))}
		if anyBlocks(same) {
			c.Class = "error"
		}
		for _, line := range v.byCodeLine(same) {
			a := article{
				Message: unknownMessage(line[0]), Detail: enclosed("Needed by ", strings.Join(rulesOf(line), ", "), ""),
				Snippets: v.snippetAt(v.place(line[0].Scope(), line[0].Range)),
			}
			total := 0
			for _, u := range line {
				a.Instances, total = append(a.Instances, instances{Root: u.Scope().RootName(), Addresses: u.Addresses}), total+len(u.Addresses)
			}
			if total > shownNames {
				a.Count = counted(total, "instance")
			}
			c.Articles = append(c.Articles, a)
		}
		cards = append(cards, c)
	}
	return cards
}

// pageRoots gives the verdict and the totals of each root and environment, if there are several.
func (v *view) pageRoots() []pageRoot {
	names := distinct(v.Sources, func(source report.Source) []string { return []string{source.Scope().RootName()} })
	if len(names) < 2 {
		return nil
	}
	issues := byRoot(v.Issues, (*report.Issue).Scope)
	unknowns, diagnostics := byRoot(v.Unknowns, (*report.Unknown).Scope), byRoot(v.Diagnostics, report.ScopeOf)
	roots := make([]pageRoot, len(names))
	for i, name := range names {
		part := report.Report{Issues: issues[name], Unknowns: unknowns[name], Diagnostics: diagnostics[name]}
		part.Settle()
		roots[i] = pageRoot{
			Name: name, Status: strings.ToLower(headlineOf(part.Status)),
			ByRank: [...]int{part.Summary.Errors, part.Summary.Warnings, part.Summary.Notices},
		}
	}
	slices.SortStableFunc(roots, func(a, b pageRoot) int { return trueFirst(a.Status != "passed", b.Status != "passed") })
	return roots
}

func (v *view) facts() (facts [][2]string) {
	add := func(name, value string) {
		if value != "" {
			facts = append(facts, [2]string{name, value})
		}
	}
	for _, source := range v.sources() {
		if source.Root == "" { // Roots have their table.
			add("Source", sourceSentence(source))
			add("Digest", source.Digest)
		}
	}
	add("Policies", strings.Join(v.Policies, "\n"))
	add("Checked by", toolName+enclosed(" ", v.Version, ""))
	return facts
}
