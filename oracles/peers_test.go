package oracles

import (
	"cmp"
	"errors"
	"slices"
	"testing"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/adapters/bundled"
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/declared"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// lackedBy returns the entries of s.Lacks that a case has. Its dtypes must be declared.
func lackedBy(s *property.Subject, c *corpus.Case) []string {
	entries := slices.Collect(feature.Lacked(s.Description, c))
	for n := range subgraph.EveryNode(c.Graph) {
		rest := s.Description
		for {
			use, isMissing := declared.Missing(rest, n.GetOp(), n.GetAttr(), nil)
			if !isMissing {
				break
			}
			entries = append(entries, use.Entry())
			at := slices.Index(rest.Lacks, use.Entry())
			rest.Lacks = slices.Concat(rest.Lacks[:at], rest.Lacks[at+1:])
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

func startPeer(t *testing.T, name string) *property.Subject {
	patient := adapters.Options{StartTimeout: bundled.StartTimeout}
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, name), patient)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	return property.NewSubject(host, 0)
}

// casesFor draws what s would be sent if it lacked nothing.
func casesFor(s *property.Subject) (cases []*corpus.Case) {
	bold := *s
	bold.Lacks = nil
	isNoRun := func(c *corpus.Case) bool { return !matchesModel.Takes(c) }
	cases = slices.DeleteFunc(slices.Clone(corpus.BuiltIn()), isNoRun)
	for _, source := range []struct {
		property string
		count    int
	}{
		{"matches-model", 1500}, {"feeds-any-tensor", 200}, {"arithmetic", 40000}, {"containers", 3000},
		{"wide-programs", 300},
	} {
		drafts := Lookup("execution." + source.property).Drafts(generators.Settings{Subject: bold.Description})
		for seed := range source.count {
			if c, decided := drafts.Example(seed).Case(); decided {
				cases = append(cases, c)
			}
		}
	}
	return slices.DeleteFunc(cases, func(c *corpus.Case) bool { return c.Error != spec.OK || judge.Admits(&bold, c) != nil })
}

// A probe is a valid case that has something that a peer lacks.
type probe struct {
	*corpus.Case
	distractions int // what else might decide the outcome
	nodes        int
}

func newProbe(c *corpus.Case, entry string, otherLacks int) probe {
	p := probe{c, otherLacks, len(slices.Collect(subgraph.EveryNode(c.Graph)))}
	if feature.HasWideValue(c) {
		p.distractions++
	}
	// A converter needs no kernel for an op on constants, or on one element or none.
	isSmall := func(t spec.Tensor) bool { return t.IsDead() || t.Size() < 2 }
	if _, isUse := declared.Parse(entry); isUse && (len(c.Feeds) < p.nodes-1 || slices.ContainsFunc(c.Want, isSmall)) {
		p.distractions += 2
	}
	return p
}

// probesFor returns, for each entry of s.Lacks, the cases that have it, the plainest first.
func probesFor(s *property.Subject) map[string][]probe {
	probes := map[string][]probe{}
	for _, c := range casesFor(s) {
		entries := lackedBy(s, c)
		for _, entry := range entries {
			probes[entry] = append(probes[entry], newProbe(c, entry, len(entries)-1))
		}
	}
	for _, found := range probes {
		slices.SortStableFunc(found, func(a, b probe) int {
			return cmp.Or(a.distractions-b.distractions, a.nodes-b.nodes)
		})
	}
	return probes
}

// checkRefused fails if a probe crashes, hangs or gives a wrong value, or if none is openly
// refused. Some may succeed, as a feature is coarser than a runtime's own checks.
func checkRefused(t *testing.T, s *property.Subject, entry string, probes []probe) {
	const leastProbes, mostProbes = 3, 12
	_, isUse := declared.Parse(entry)
	isRefused, last := false, "it gives the right values"
	for i, p := range probes[:min(mostProbes, len(probes))] {
		if isRefused && (isUse || i >= leastProbes) {
			break
		}
		got, err := judge.Execute(t.Context(), s, p.Run)
		switch o := judge.Compare("the run", p.Case, got, err); {
		case o.Status == property.Passed:
		case errors.Is(err, spec.ErrUnsupported), o.Kind == fail.Error && spec.CodeOf(err) != spec.Unknown:
			isRefused = true
		case o.Kind == fail.Error:
			last = o.Summary
		default:
			t.Errorf("%s is not refused: %s\n%s", entry, o.Summary, cmp.Or(p.Name, p.Graph.String()))
			return
		}
	}
	if !isRefused {
		t.Errorf("%s is never openly refused: %s", entry, last)
	}
}

// A lack keeps cases from being sent, so one that is no refusal would hide a fault.
func TestWhatABundledAdapterLacksIsOpenlyRefused(t *testing.T) {
	for _, adapter := range bundled.All() {
		t.Run(adapter.Name, func(t *testing.T) {
			s := startPeer(t, adapter.Name)
			if len(s.Lacks) == 0 {
				return
			}
			probes := probesFor(s)
			for _, entry := range s.Lacks {
				_, isUse := declared.Parse(entry)
				switch {
				case entry == "other-error-code": // it says that errors have no codes
				case len(probes[entry]) > 0:
					checkRefused(t, s, entry, probes[entry])
				case !isUse: // TensorFlow itself lacks many an op on a dtype
					t.Errorf("no case has %s", entry)
				}
			}
		})
	}
}

func TestAPeersInternalErrorIsNoRefusal(t *testing.T) {
	for name, internalError := range map[string]string{
		"openvino": "array-read-before-writes",   // a length error of std::vector
		"tflite":   "batch-matmul-of-empty",      // the delegate fails
		"tfjs":     "function-without-arguments", // a TypeError
	} {
		t.Run(name, func(t *testing.T) {
			s := startPeer(t, name)
			c, err := corpus.Read("../corpus/cases/faults/" + internalError)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := judge.Execute(t.Context(), s, c.Run); !judge.IsAnswer(err) || spec.CodeOf(err) != spec.Unknown {
				t.Errorf("%s gives %v, want UNKNOWN", internalError, err)
			}
			mismatch := spec.Run{
				Graph:   graphtext.Parse("a = Placeholder\nb = Placeholder\ny = Sub a b"),
				Feeds:   map[string]spec.Tensor{"a:0": spec.Vector[int32](1, 2), "b:0": spec.Vector[int32](1, 2, 3)},
				Fetches: []string{"y:0"},
			}
			if _, err := judge.Execute(t.Context(), s, mismatch); spec.CodeOf(err) != spec.InvalidArgument {
				t.Errorf("shapes that do not broadcast give %v, want INVALID_ARGUMENT", err)
			}
		})
	}
}
