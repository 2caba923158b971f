package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// A Certification says whether a report earns the certificate of its profile.
type Certification struct {
	Issued   bool     `json:"issued"`
	Withheld []string `json:"withheld,omitempty"` // the reasons
}

// Certify sets the Certification of a report that is complete.
func (r *Report) Certify() {
	reasons := r.reasonsToWithhold()
	r.Certification = &Certification{Issued: len(reasons) == 0, Withheld: reasons}
}

// obstacles are the ways in which a property stands in the way of a certificate.
// The first that applies is given.
var obstacles = []struct {
	what    string
	applies func(*runner.Result) bool
}{
	{"not run", func(p *runner.Result) bool { return p == nil }},
	{"failed", func(p *runner.Result) bool {
		return p.Verdict == runner.Fail || slices.ContainsFunc(p.Findings, func(f *triage.Finding) bool { return f.Known == "" })
	}},
	{"with a crash that did not repeat", func(p *runner.Result) bool { return p.Crash != "" }},
	{"inconclusive", func(p *runner.Result) bool { return p.Verdict == runner.Inconclusive || p.Inconclusive > 0 }},
	{"unsupported", func(p *runner.Result) bool { return p.Verdict == runner.Unsupported }},
	{"not checked on the corpus", func(p *runner.Result) bool { return p.Corpus == nil }},
	{fmt.Sprintf("with a pass rate below %g%%", 100*runner.LowestPassRate), func(p *runner.Result) bool {
		return p.PassRate() < runner.LowestPassRate
	}},
	{fmt.Sprintf("with fewer than %d generated cases passed", runner.FewestPassed), func(p *runner.Result) bool {
		return p.PassedGenerated() < runner.FewestPassed
	}},
	{"with an unknown pass rate, since its cases were drawn around its faults", func(p *runner.Result) bool {
		return p.Steered
	}},
}

func (r *Report) reasonsToWithhold() (reasons []string) {
	if r.Harness != spec.Version {
		return []string{fmt.Sprintf("the results are those of conform %q, and this is %s", r.Harness, spec.Version)}
	}
	properties, err := r.profileProperties()
	if err != nil {
		return []string{err.Error()}
	}
	ids := make([][]string, len(obstacles))
	for _, p := range properties {
		for i, obstacle := range obstacles {
			if obstacle.applies(r.Result(p.ID)) {
				ids[i] = append(ids[i], p.ID)
				break
			}
		}
	}
	for i, obstacle := range obstacles {
		if len(ids[i]) > 0 {
			reasons = append(reasons, fmt.Sprintf("%s %s: %s", Count(len(ids[i]), "property"), obstacle.what, listSome(ids[i])))
		}
	}
	if r.Since != (Implementation{}) && Sum(r.Properties...).Excused > 0 {
		reasons = append(reasons, "--since has excused failures, whose faults a certificate would have to list")
	}
	if len(r.Shortfall) > 0 {
		reasons = append(reasons, "the implementation does not declare "+listSome(r.Shortfall))
	}
	return append(reasons, r.missingShards()...)
}

func (r *Report) profileProperties() ([]*property.Property, error) {
	profile, err := oracles.LookupProfile(r.Profile)
	if err != nil {
		return nil, err
	}
	return profile.Select()
}

// A Certificate is certificate.json.
type Certificate struct {
	Format         int            `json:"format"`
	Implementation Implementation `json:"implementation"`
	Profile        string         `json:"profile"`
	Harness        string         `json:"harness"`
	Spec           string         `json:"spec"`
	Seeds          []uint64       `json:"seeds"`
	Properties     []string       `json:"properties"`
	Clauses        []string       `json:"clauses"`
	Cases          int            `json:"cases"`
	Passed         int            `json:"passed"`
	Excused        int            `json:"excused"`
	// PassRate is that of all cases, and LowestPassRate that of the worst property.
	PassRate       float64        `json:"pass_rate"`
	LowestPassRate float64        `json:"lowest_pass_rate"`
	Refused        int            `json:"refused"`
	KnownFaults    []KnownFault   `json:"known_faults"`
	Spaces         []CheckedSpace `json:"spaces,omitempty"`
	Commands       []string       `json:"commands"` // that reproduce it
}

// A KnownFault is a finding that a known-fault file accepts.
type KnownFault struct {
	Property string `json:"property"`
	Summary  string `json:"summary"`
	Reason   string `json:"reason"`
}

// Certificate returns nil unless Certify has issued one.
func (r *Report) Certificate() *Certificate {
	properties, err := r.profileProperties()
	if r.Certification == nil || !r.Certification.Issued || err != nil {
		return nil
	}
	totals := Sum(r.Properties...)
	c := &Certificate{
		Format: formatVersion, Implementation: r.Implementation, Profile: r.Profile, Harness: r.Harness,
		Spec: spec.Version, Seeds: r.Seeds(),
		Cases: totals.Cases, Refused: totals.Refused, KnownFaults: []KnownFault{}, Commands: slices.Clone(r.Commands),
		Passed: totals.Passed, Excused: totals.Excused, PassRate: totals.PassRate(), LowestPassRate: 1,
	}
	for _, p := range properties {
		c.LowestPassRate = min(c.LowestPassRate, r.Result(p.ID).PassRate())
		c.Properties, c.Clauses = append(c.Properties, p.ID), union(c.Clauses, p.Clauses)
		if share := runner.JointShare(r.Result(p.ID)); share != nil {
			c.Spaces = append(c.Spaces, CheckedSpace{p.ID, share.Extent()})
		}
	}
	for _, fault := range Faults(r.Properties) {
		c.KnownFaults = append(c.KnownFaults, KnownFault{fault.Properties[0], fault.Summary, fault.Known})
	}
	if len(c.Commands) > 1 {
		c.Commands = append(c.Commands, "conform report "+ResultsFolder+"/* --out=merged")
	}
	return c
}

// ResultsFolder is where the commands in an Origin put their folders.
const ResultsFolder = "results"

// outcome sums the certificate up in a few words.
func (c *Certificate) outcome() string {
	text := "passes " + percent(c.PassRate)
	if len(c.KnownFaults) > 0 {
		text += " with " + Count(len(c.KnownFaults), "known fault")
	}
	return text
}

// Markdown returns the certificate for a person.
func (c *Certificate) Markdown() []byte {
	text := fmt.Appendf(nil, "# Certificate of conformance\n\n![conform %s](badge.svg)\n\n", c.Profile)
	text = fmt.Appendf(text, "**%s**, in the profile **%s**, %s.\n\n| | |\n|---|---|\n", Inline(c.Implementation.String()), c.Profile, c.outcome())
	for _, row := range [][2]string{
		{"Harness", "conform " + c.Harness},
		{"Specification", fmt.Sprintf("%s, %s: %s", c.Spec, Count(len(c.Clauses), "clause"), strings.Join(c.Clauses, ", "))},
		{"Properties", Number(len(c.Properties))},
		{"Seed", strings.Trim(fmt.Sprint(c.Seeds), "[]")},
		{"Cases checked", Number(c.Cases)},
		{"Cases passed", Number(c.Passed)},
		{"Pass rate", fmt.Sprintf("%s, and at least %s in each property",
			percent(c.PassRate), percent(c.LowestPassRate))},
		{"Failures excused", Number(c.Excused)},
		{"Cases refused", Number(c.Refused)},
		{"Known faults", Number(len(c.KnownFaults))},
	} {
		text = fmt.Appendf(text, "| %s | %s |\n", row[0], row[1])
	}
	if len(c.Spaces) > 0 {
		text = append(text, "\n## Spaces\n\n"...)
	}
	for _, space := range c.Spaces {
		text = fmt.Appendf(text, "- %s: %s\n", space.Property, DescribeExtent(space.Extent))
	}
	if len(c.KnownFaults) > 0 {
		text = append(text, "\n## Known faults\n\n"...)
	}
	for _, fault := range c.KnownFaults {
		text = fmt.Appendf(text, "- %s: %s (%s)\n", fault.Property, Inline(fault.Reason), Inline(fault.Summary))
	}
	text = append(text, "\n## To reproduce it\n\nIn the folder where the first run was started:\n\n"...)
	for line := range strings.Lines(shell.Printable(strings.Join(c.Commands, "\n"))) {
		text = append(text, "    "+line...)
	}
	return append(text, '\n')
}

// Badge returns the certificate as an SVG image. It holds only words of our own.
func (c *Certificate) Badge() []byte {
	label, message, colour := "conform "+c.Profile, c.outcome(), "#1a7f37"
	if len(c.KnownFaults) > 0 || c.PassRate < 1 {
		colour = "#9a6700"
	}
	// The text is stretched to this length, so the badge looks alike in any font.
	const letter, margin = 6, 6
	left, right := letter*len(label)+2*margin, letter*len(message)+2*margin
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%[1]d" height="20" role="img" aria-label="%[2]s: %[3]s">
<rect width="%[1]d" height="20" rx="3" fill="%[4]s"/><path d="M3 0H%[5]dV20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3" fill="#444c56"/>
<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">
<text x="%[6]d" y="14" textLength="%[7]d">%[2]s</text><text x="%[8]d" y="14" textLength="%[9]d">%[3]s</text>
</g></svg>
`, left+right, label, message, colour, left, margin, left-2*margin, left+margin, right-2*margin)
}
