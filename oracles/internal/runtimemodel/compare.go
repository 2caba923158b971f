package runtimemodel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// A Difference is the first place at which a trace departs from its answer.
type Difference struct {
	Call       int
	Aspect     string // what differs, in words that hold nothing of the case
	Got, Want  string
	Error      error // that the call gave, and should not have
	WantsError bool  // though another
}

// Compare holds a trace against an answer; both have a result for each call.
// Handles are compared by which are equal, nodes only by the names that the script
// gave them, and a debug string by the words that it must hold.
func Compare(script *protocol.RuntimeScript, got, want *protocol.RuntimeTrace) *Difference {
	for i, c := range script.Calls {
		d := compareResult(c, got.Results[i], want.Results[i])
		if d == nil && c.GetInstantiate() != nil && want.Results[i].Code == "" {
			d = compareHandle(script.Calls[:i+1], got.Results, want.Results)
		}
		if d != nil {
			d.Call = i
			return d
		}
	}
	return nil
}

func differ(aspect string, got, want any) *Difference {
	return &Difference{Aspect: aspect, Got: fmt.Sprint(got), Want: fmt.Sprint(want)}
}

func compareHandle(calls []*call, got, want []*result) *Difference {
	last := len(calls) - 1
	for i, c := range calls[:last] {
		if c.GetInstantiate() == nil || want[i].Code != "" || c.Process != calls[last].Process {
			continue
		}
		earlier := fmt.Sprintf("that of call %d", i)
		switch isSame, mustBeSame := got[i].Handle == got[last].Handle, want[i].Handle == want[last].Handle; {
		case isSame && !mustBeSame:
			return differ("a handle that is taken", earlier, "another")
		case mustBeSame && !isSame:
			return differ("a second handle", "a new one", earlier)
		}
	}
	return nil
}

func compareResult(c *call, got, want *result) *Difference {
	switch {
	case got == nil || slices.Contains(got.Rounds, nil):
		return differ("no result", "nil", cmp.Or(want.Code, "success"))
	case !isAllowed(got.Code, want.Code):
		if got.Code == "" {
			return differ("no error", showValues(got), want.Code)
		}
		d := differ(got.Code, fmt.Sprintf("%.300q", got.Message), cmp.Or(want.Code, "success"))
		code, _ := spec.ParseCode(got.Code) // UNKNOWN if it is none
		d.WantsError = want.Code != ""
		d.Error = spec.Errorf(code, "%s", got.Message)
		return d
	case got.Callbacks != want.Callbacks:
		return differ("a wrong number of callbacks", got.Callbacks, want.Callbacks)
	case want.Code != "":
		return nil
	case !sameValues(got, want):
		return differInValues(got, want)
	case got.UsedRunner != want.UsedRunner:
		return differ("a wrong use of the runner", got.UsedRunner, want.UsedRunner)
	case !slices.Equal(scriptNodes(got.Executed), scriptNodes(want.Executed)):
		return differ("wrong statistics", scriptNodes(got.Executed), scriptNodes(want.Executed))
	case got.Stateful != want.Stateful:
		return differ("a wrong answer", got.Stateful, want.Stateful)
	case showDescription(got.Description) != showDescription(want.Description):
		return differ("a wrong description", showDescription(got.Description), showDescription(want.Description))
	case showBody(got.Body) != showBody(want.Body):
		return differ("a wrong body", showBody(got.Body), showBody(want.Body))
	}
	for word := range strings.FieldsSeq(want.Body.GetDebugString()) {
		if !strings.Contains(got.Body.DebugString, word) {
			return differ("a debug string that lacks an op", fmt.Sprintf("%.300q", got.Body.DebugString), word)
		}
	}
	return compareRounds(c, got.Rounds, want.Rounds)
}

func isAllowed(code, wanted string) bool {
	if wanted == AnyFailure {
		return code != "" && code != spec.OK.String()
	}
	return slices.Contains(AllowedCodes(wanted), code)
}

// differInValues names the first element that differs, which the values' own text may leave out.
func differInValues(got, want *result) *Difference {
	d := differ("a wrong value", showValues(got), showValues(want))
	gotValues, _ := payload.TensorsFromProtos(got.Values) // showValues gives the error
	wantValues, _ := payload.TensorsFromProtos(want.Values)
	for i := range min(len(gotValues), len(wantValues)) {
		if difference := wantValues[i].Difference(gotValues[i], nil); difference != nil && !wantValues[i].IsScalar() {
			d.Want += fmt.Sprintf("; result %d is %v", i, difference)
			break
		}
	}
	return d
}

func compareRounds(c *call, got, want []*result) *Difference {
	if len(got) != len(want) {
		return differ("a wrong number of rounds", len(got), len(want))
	}
	if c.GetRace() != nil {
		got, want = sortedRounds(got), sortedRounds(want)
	}
	for i := range got {
		if d := compareResult(nil, got[i], want[i]); d != nil {
			return d
		}
	}
	return nil
}

// sortedRounds puts failures first, lest one show as the others' wrong values.
func sortedRounds(rounds []*result) []*result {
	return slices.SortedFunc(slices.Values(rounds), func(a, b *result) int {
		if sameValues(a, b) {
			return cmp.Compare(b.Code, a.Code)
		}
		return cmp.Or(cmp.Compare(b.Code, a.Code), cmp.Compare(showValues(a), showValues(b)))
	})
}

func sameValues(a, b *result) bool {
	x, errA := payload.TensorsFromProtos(a.Values)
	y, errB := payload.TensorsFromProtos(b.Values)
	return errA == nil && errB == nil && slices.EqualFunc(x, y, spec.Tensor.Equal)
}

func showValues(r *result) string {
	values, err := payload.TensorsFromProtos(r.Values)
	switch {
	case err != nil:
		return err.Error()
	case len(values) == 0:
		return "success"
	}
	return fmt.Sprint(values)
}

// scriptNodes sorts the names of the form Function/node, and drops the runtime's own.
func scriptNodes(names []string) []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { return strings.Count(name, "/") != 1 })
}

func showBody(b *protocol.RuntimeResult_Body) string {
	if b == nil {
		return "none"
	}
	return fmt.Sprint(b.ArgTypes, " -> ", b.RetTypes, " with ", scriptNodes(b.Nodes))
}

func showDescription(d *protocol.RuntimeResult_Description) string {
	if d == nil {
		return "none"
	}
	return fmt.Sprintf("%s, version %d, functions %v, the given env: %v", d.Device, d.GraphDefVersion, slices.Sorted(slices.Values(d.Functions)), d.HasGivenEnv)
}
