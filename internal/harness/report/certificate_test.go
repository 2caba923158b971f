package report

import (
	"strings"
	"testing"

	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

// barelyPassing returns a report that meets each threshold exactly.
func barelyPassing(t *testing.T) *Report {
	t.Helper()
	profile, err := oracles.LookupProfile("deadness")
	if err != nil {
		t.Fatal(err)
	}
	r := New(spec.Description{Name: "<b>[x](y)"}, profile, 1)
	properties, _ := profile.Select()
	for _, p := range properties {
		saved := runner.Tally{Cases: 50, Counts: runner.Counts{Passed: 50}}
		all := runner.Tally{Cases: 980, Counts: runner.Counts{Passed: 950, Excused: 30, Refused: 20}}
		r.Properties = append(r.Properties, &runner.Result{ID: p.ID, Verdict: runner.Pass, Tally: all, Corpus: &saved})
	}
	return r
}

func TestACertificateIsWithheldWithItsReason(t *testing.T) {
	for says, spoil := range map[string]func(*Report, *runner.Result){
		"1 property not run: deadness.conservative": func(r *Report, _ *runner.Result) { r.Properties = r.Properties[1:] },
		"failed":                  func(_ *Report, p *runner.Result) { p.Verdict = runner.Fail },
		"inconclusive":            func(_ *Report, p *runner.Result) { p.Inconclusive = 1 },
		"unsupported":             func(_ *Report, p *runner.Result) { p.Verdict = runner.Unsupported },
		"corpus":                  func(_ *Report, p *runner.Result) { p.Corpus = nil },
		"below 95%":               func(_ *Report, p *runner.Result) { p.Refused++ },
		"pass rate below":         func(_ *Report, p *runner.Result) { p.Excused, p.Cases = p.Excused+1, p.Cases+1 },
		"fewer than 900":          func(_ *Report, p *runner.Result) { p.Corpus.Passed++ },
		"did not repeat":          func(_ *Report, p *runner.Result) { p.Crash = "signal 11" },
		"unknown pass rate":       func(_ *Report, p *runner.Result) { p.Steered = true },
		"does not declare op Neg": func(r *Report, _ *runner.Result) { r.Shortfall = []string{"op Neg"} },
		"lacks 1 shard: 2/2":      func(r *Report, _ *runner.Result) { _ = r.Shard.UnmarshalText([]byte("1/2")) },
		`conform "0.0.1"`:         func(r *Report, _ *runner.Result) { r.Harness = "0.0.1" },
		"unknown profile":         func(r *Report, _ *runner.Result) { r.Profile = "gold" },
	} {
		r := barelyPassing(t)
		spoil(r, r.Properties[0])
		if r.Certify(); r.Certificate() != nil || len(r.Certification.Withheld) != 1 || !strings.Contains(r.Certification.Withheld[0], says) {
			t.Errorf("%s: got %+v", says, r.Certification)
		}
	}
}

func TestACertificateSaysWhatWasChecked(t *testing.T) {
	r := barelyPassing(t)
	if r.Certify(); r.Certificate() == nil {
		t.Fatalf("got %+v", r.Certification)
	}
	text := string(r.Certificate().Markdown())
	for _, want := range []string{`**\<b\>\[x\](y)**`, "deadness.1, deadness.2", "| Cases checked | 1,960 |", "| Cases refused | 40 |", "passes 95%", "| Seed | 1 |"} {
		if !strings.Contains(text, want) {
			t.Errorf("%q is missing from:\n%s", want, text)
		}
	}
}
