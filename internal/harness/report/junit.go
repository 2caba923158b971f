package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/tfconform/conform/internal/harness/runner"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
	Time     string `xml:"time,attr"`
}

type junitFile struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Skipped int         `xml:"skipped,attr"` // Jenkins's schema allows it here, but not on the root
	Cases   []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	Time    string        `xml:"time,attr"`
	Failure *junitMessage `xml:"failure"`
	Error   *junitMessage `xml:"error"`
	Skipped *junitMessage `xml:"skipped"`
	Output  string        `xml:"system-out"`
}

type junitMessage struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// JUnit returns the reports as JUnit XML: a suite per component, and a test per
// property. Only a pass is a success.
func JUnit(reports ...*Report) ([]byte, error) {
	var file junitFile
	var all []*runner.Result
	for i, column := range NewMatrix(reports).Columns {
		r := reports[i]
		for _, component := range r.Components() {
			suite := junitSuite{junitCounts: countsOf(column.Label+"."+component.Name, component.Results)}
			for _, p := range component.Results {
				test := r.junitCase(suite.Name, p)
				suite.Cases = append(suite.Cases, test)
				if test.Skipped != nil {
					suite.Skipped++
				}
			}
			file.Suites = append(file.Suites, suite)
		}
		all = append(all, r.Properties...)
		// What makes the whole run inconclusive is a test of its own.
		if gaps := r.Gaps(); len(gaps) > 0 {
			whole := &runner.Result{
				ID: "run.checks-its-cases", Verdict: runner.Inconclusive, Reason: strings.Join(gaps, "\n"),
			}
			name := column.Label + "." + whole.Component()
			suite := junitSuite{junitCounts: countsOf(name, []*runner.Result{whole})}
			suite.Cases = []junitCase{r.junitCase(name, whole)}
			file.Suites = append(file.Suites, suite)
			all = append(all, whole)
		}
	}
	file.junitCounts = countsOf("conform", all)
	text, err := xml.MarshalIndent(file, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text), err
}

func countsOf(name string, results []*runner.Result) junitCounts {
	t := Sum(results...)
	failures, errors := t.Verdicts[runner.Fail], t.Verdicts[runner.Inconclusive]
	return junitCounts{name, len(results), failures, errors, fmt.Sprintf("%.3f", t.Seconds)}
}

func (r *Report) junitCase(class string, p *runner.Result) junitCase {
	c := junitCase{Class: class, Name: p.ID, Time: fmt.Sprintf("%.3f", p.Seconds), Output: counts(p)}
	var headlines, paragraphs []string
	for _, f := range Gravest(p.Findings) {
		if f.Known != "" {
			paragraphs = append(paragraphs, "Known: "+f.Known)
			continue
		}
		headlines = append(headlines, f.Headline())
		paragraph := fmt.Sprintf("%s\n(%s)\nIn the folder of this file:\n%s\n%s",
			described(f), strings.Join(Facts(f), ", "), r.ReplayCommand(f), f.Detail)
		paragraphs = append(paragraphs, strings.TrimSpace(paragraph))
	}
	message := &junitMessage{
		Message: fmt.Sprintf("%s: %.300s", p.Verdict,
			oneLine(cmp.Or(strings.Join(headlines, "; "), p.Reason, p.Crash, counts(p)))),
		Text: strings.TrimSpace(strings.Join(append(paragraphs, p.Reason, p.Crash), "\n\n")),
	}
	switch p.Verdict {
	case runner.Pass:
	case runner.Fail:
		c.Failure = message
	case runner.Inconclusive:
		c.Error = message
	default:
		c.Skipped = message
	}
	return c
}
