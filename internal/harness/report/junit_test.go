package report

import (
	"encoding/xml"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/triage"
)

type element struct {
	XMLName  xml.Name
	Attrs    []xml.Attr `xml:",any,attr"`
	Children []element  `xml:",any"`
}

// jenkinsRules are what the schema junit-10 of Jenkins's xunit plugin asks of the elements that we write.
var jenkinsRules = map[string]struct{ required, optional, children string }{
	"testsuites": {"", "name time tests failures errors", "testsuite"},
	"testsuite":  {"name tests failures errors", "time skipped", "testcase"},
	"testcase":   {"name", "time classname", "skipped error failure system-out"},
	"skipped":    {"", "type message", ""},
	"error":      {"", "type message", ""},
	"failure":    {"", "type message", ""},
	"system-out": {},
}

var junitTime = regexp.MustCompile(`^\d+\.\d{3}$`)

func (e element) check(t *testing.T, met map[string]int) {
	name := e.XMLName.Local
	met[name]++
	rules := jenkinsRules[name]
	missing := strings.Fields(rules.required)
	for _, attr := range e.Attrs {
		missing = slices.DeleteFunc(missing, func(required string) bool { return required == attr.Name.Local })
		isAllowed := slices.Contains(strings.Fields(rules.required+" "+rules.optional), attr.Name.Local)
		if !isAllowed || attr.Name.Local == "time" && !junitTime.MatchString(attr.Value) {
			t.Errorf("%s has %s=%q", name, attr.Name.Local, attr.Value)
		}
	}
	if len(missing) > 0 {
		t.Errorf("%s lacks %q", name, missing)
	}
	allowed := strings.Fields(rules.children)
	for _, child := range e.Children {
		at := slices.Index(allowed, child.XMLName.Local)
		if at < 0 {
			t.Fatalf("%s is out of place in %s", child.XMLName.Local, name)
		}
		allowed = allowed[at:] // older schemas fix the order
		child.check(t, met)
	}
}

func TestJUnitIsValidForJenkins(t *testing.T) {
	const hostile = "a\x00\x1b[1m\xff\uffff]]></failure>&"
	r := &Report{Implementation: Implementation{Name: hostile}}
	for _, verdict := range runner.Verdicts {
		p := &runner.Result{ID: "x." + string(verdict), Verdict: verdict, Reason: hostile, Seconds: 123456.7891}
		if verdict == runner.Fail {
			p.Findings = []*triage.Finding{{Example: triage.Example{Summary: hostile, Detail: hostile}, Path: "findings/a"}}
		}
		r.Properties = append(r.Properties, p)
	}
	text, err := JUnit(r)
	if err != nil {
		t.Fatal(err)
	}
	var root element
	if err := xml.Unmarshal(text, &root); err != nil { // it refuses the characters that XML forbids
		t.Fatal(err)
	}
	met := map[string]int{}
	root.check(t, met)
	if len(met) != len(jenkinsRules) || !strings.Contains(string(text), `skipped="2"`) {
		t.Errorf("the elements are %v in\n%s", met, text)
	}
}
