package page_test

import (
	"context"
	"encoding/xml"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/harness/campaign"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// hostile tries to leave a DOT string, an SVG text, an XML comment or section, an
// attribute and a pre. Were it taken for markup, there would be a marquee.
const hostile = `"];a[URL="x"]\N</text></svg></title></pre>-->]]>'><marquee id="m">&lt;<script>document.title=1</script>`

// liar gives 7 for every fetch.
type liar struct{}

func (liar) Describe() spec.Description {
	return spec.Description{Name: hostile, Version: hostile + "\x00\x1b"}
}

func (liar) Execute(_ context.Context, run spec.Run) ([]spec.Tensor, error) {
	return slices.Repeat([]spec.Tensor{spec.Scalar[int32](7)}, len(run.Fetches)), nil
}

func must[T any](v T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
}

// saveFinding returns a folder of results with one finding: a node with the hostile
// name should be dead.
func saveFinding(t *testing.T, implementation any) string {
	t.Helper()
	g := graphtext.Parse("p = Const value=true\nx = Const value=1\ns = Switch x p\ny = Neg s\ndef f a:int32 -> r:int32=a")
	g.Node[3].Name, g.Library.Function[0].Signature.Name = hostile, hostile
	c := &corpus.Case{Name: hostile, Run: spec.Run{Graph: g, Fetches: []string{hostile + ":0"}}, Want: []spec.Tensor{spec.Dead}}
	subject := property.NewSubject(implementation, 0)
	r := report.New(subject.Description, oracles.Full, 1)
	r.Origin = report.Origin{Commands: []string{hostile}, Replay: hostile}
	for _, p := range must(oracles.Select("execution.matches-model", "deadness.conservative"))(t) {
		search := runner.NewSearch(p, subject, runner.Options{}, nil)
		search.Run(t.Context(), []*corpus.Case{c}, 0)
		if len(search.Findings) > 0 { // reducing has taken the hostile names away
			failure := triage.Trial{Outcome: p.Replay(t.Context(), subject, c), Property: p, Case: c}
			search.Findings[0] = (&triage.Triage{Subject: subject}).Describe(t.Context(), failure)
		}
		r.Properties = append(r.Properties, &search.Result)
	}
	folder := must(campaign.OpenFolder(t.TempDir()))(t)
	defer folder.Close() //nolint:errcheck // only a lock
	if err := folder.Save(r); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder.Dir, r.Properties[0].Findings[0].Path, "issue.md"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	r.Certify()
	if err := folder.Finish(r); err != nil {
		t.Fatal(err)
	}
	return folder.Dir
}

func startBrowser(t *testing.T) context.Context {
	t.Helper()
	// chromedp turns the sandbox off by itself where it runs as root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Program(t, "chromium")), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(time.Minute))
	ctx, stopClock := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, stopProcess := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithErrorf(func(string, ...any) {})) // a newer browser sends unknown events
	t.Cleanup(func() { closeTab(); stopProcess(); stopClock() })
	return ctx
}

func evaluate[T any](ctx context.Context, t *testing.T, expression string) (value T) {
	t.Helper()
	if err := chromedp.Run(ctx, chromedp.Evaluate(expression, &value)); err != nil {
		t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// open shows a page, and checks what holds of every page.
func open(ctx context.Context, t *testing.T, dir string) {
	t.Helper()
	if err := chromedp.Run(ctx, chromedp.EmulateViewport(1200, 800), chromedp.Navigate("file://"+dir+"/index.html")); err != nil {
		t.Fatal(err)
	}
	if found := evaluate[[]string](ctx, t, `[...document.querySelectorAll("marquee, script, link, img, iframe, [src], svg a")].map(e => e.outerHTML)`); len(found) > 0 {
		t.Errorf("the page has the elements %q", found)
	}
	for _, link := range evaluate[[]string](ctx, t, `[...document.links].map(a => a.getAttribute("href"))`) {
		file, fragment, _ := strings.Cut(link, "#")
		if _, err := os.Stat(filepath.Join(dir, file)); err != nil || file == "" && !evaluate[bool](ctx, t, `!!document.getElementById("`+fragment+`")`) {
			t.Errorf("the link %q leads nowhere", link)
		}
	}
	if evaluate[bool](ctx, t, `document.documentElement.scrollWidth > innerWidth`) {
		t.Error("the page is wider than the window")
	}
}

func wantTexts(ctx context.Context, t *testing.T, wants map[string]string) {
	t.Helper()
	for selector, want := range wants {
		got := evaluate[[]string](ctx, t, "[...document.querySelectorAll(`"+selector+"`)].map(e => e.textContent)")
		if !slices.ContainsFunc(got, func(text string) bool { return strings.Contains(text, want) }) {
			t.Errorf("%s shows %q, want %q", selector, got, want)
		}
	}
}

func TestPagesInABrowser(t *testing.T) {
	testenv.Program(t, "dot")
	ctx, dir := startBrowser(t), saveFinding(t, liar{})
	open(ctx, t, dir)
	wantTexts(ctx, t, map[string]string{
		"title": hostile, "h1": hostile, ".finding .command": hostile,
		".finding h3": "gives a value for a dead tensor", ".finding .summary": hostile + ":0 = int32 7, want dead",
		".finding .source":     `</pre>-->]]>'><marquee id=\"m\">`,
		"svg .node.wrong text": "fetch " + hostile, "svg .node.dead text": hostile, "svg .cluster text": hostile,
		`.finding a[href$="/issue.md"]`: "issue.md", "#certificate": "1 property failed",
		`[data-clause="execution.2"] .verdict`: "fail", `[data-clause="deadness.1"] .verdict`: "unsupported",
	})
	if dead, all := evaluate[int](ctx, t, `document.querySelectorAll("svg .edge.dead").length`), evaluate[int](ctx, t, `document.querySelectorAll("svg .edge").length`); dead != 2 || all != 5 {
		t.Errorf("%d of %d edges are drawn dead, want 2 of 5", dead, all)
	}
	if height := evaluate[float64](ctx, t, `document.querySelector("svg").getBoundingClientRect().height`); height < 100 {
		t.Errorf("the picture is %v pixels high", height)
	}
	for scheme, want := range map[string]bool{"light": false, "dark": true} {
		if err := chromedp.Run(ctx, emulation.SetEmulatedMedia().WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}})); err != nil {
			t.Fatal(err)
		}
		if evaluate[bool](ctx, t, `getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128`) != want {
			t.Errorf("the background is not %s", scheme)
		}
	}

	t.Setenv("PATH", "")
	open(ctx, t, saveFinding(t, liar{}))
	wantTexts(ctx, t, map[string]string{"pre.graph": "Switch[T=int32](x, p)", ".key.wrong": hostile, ".key.dead": "s:0", "figcaption": "dot on PATH"})

	reports := must(report.Merge([]string{dir, saveFinding(t, struct{ spec.Executor }{liar{}})}))(t)
	matrix := report.NewMatrix(reports)
	matrix.Changes = must(report.Compare(reports, dir))(t)
	folder := must(campaign.OpenFolder(t.TempDir()))(t)
	defer folder.Close() //nolint:errcheck // only a lock
	if err := folder.SaveMerged(reports, matrix); err != nil {
		t.Fatal(err)
	}
	open(ctx, t, folder.Dir)
	wantTexts(ctx, t, map[string]string{"#matrix th": hostile, "#matrix .verdict": "fail", ".change.fail li": hostile})
}

func TestHostileNamesStayTextInJUnit(t *testing.T) {
	var file struct {
		Failures int `xml:"failures,attr"`
		Suites   []struct {
			Skipped int `xml:"skipped,attr"`
			Case    struct {
				Class   string `xml:"classname,attr"`
				Failure string `xml:"failure"`
			} `xml:"testcase"`
		} `xml:"testsuite"`
	}
	if err := xml.Unmarshal(must(os.ReadFile(filepath.Join(saveFinding(t, liar{}), "junit.xml")))(t), &file); err != nil {
		t.Fatal(err)
	}
	if file.Failures != 1 || len(file.Suites) != 2 || file.Suites[0].Skipped != 0 || file.Suites[1].Skipped != 1 {
		t.Fatalf("got %+v", file)
	}
	failed := file.Suites[0].Case
	if failed.Class != hostile+".execution" || !strings.Contains(failed.Failure, hostile+":0 = int32 7") {
		t.Errorf("got %+v", failed)
	}
}
