package funcruntime

import (
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/internal/families/internal/gentest"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec/protocol"
)

var focus = Focus{
	Functions: []string{"NestedScale", "Triangle", "Swap"},
	Actions:   []Action{Instantiating, Releasing, Running, Running, Inspecting},
	Devices:   2, StateHandles: true, Steps: true,
}

// plays requires that the reference takes a script, and instantiates each of its functions.
func plays(t *testing.T, script *protocol.RuntimeScript) error {
	trace, err := impl.Reference{}.PlayRuntime(t.Context(), script)
	if err != nil {
		return err
	}
	for i, result := range trace.Results {
		if script.Calls[i].GetInstantiate() != nil && result.Code != "" {
			return fmt.Errorf("call %d: %s: %s", i, result.Code, result.Message)
		}
	}
	return nil
}

func TestScriptsPlay(t *testing.T) {
	gentest.Draws(t, focus.Scripts(steering.Settings{}), func(c Calls) error { return plays(t, c.Script()) })
}

func TestScriptsKeepToTheirFocusAndReduce(t *testing.T) {
	check := func(c Calls) error {
		script := c.Script()
		functions := subgraph.Functions(script.Library)
		for i, call := range script.Calls {
			if call.GetKernel() != nil || call.GetRace() != nil || call.GetRun().GetStats() ||
				call.GetInstantiate().GetOverlay() != 0 {
				return fmt.Errorf("call %d is outside the focus: %v", i, call)
			}
			name := call.GetInstantiate().GetFunction().GetName()
			if name != "" && (functions[name] == nil || !slices.Contains(focus.Functions, name)) {
				return fmt.Errorf("call %d instantiates %s, which the focus or the library lacks", i, name)
			}
		}
		return nil
	}
	scripts := focus.Scripts(steering.Settings{})
	gentest.Draws(t, scripts, check)
	gentest.Reduces(t, scripts, func(c Calls) int { return proto.Size(c.bare) }, check)
}

func TestRelaysPlayAndReduce(t *testing.T) {
	weight := func(r Relay) int { return gentest.Sum(r.Hops, func(h Hop) int { return gentest.Count(h.Nested) }) }
	check := func(r Relay) error { return plays(t, r.Script()) }
	for _, relays := range []*rapid.Generator[Relay]{Relays(steering.Settings{}), PrivateRelays(steering.Settings{})} {
		gentest.Draws(t, relays, check)
		gentest.Reduces(t, relays, weight, check)
	}
}

func TestRacesPlayAndReduce(t *testing.T) {
	check := func(r Race) error { return plays(t, r.Script()) }
	for _, byReference := range []bool{false, true} {
		races := races(steering.Settings{}, byReference)
		gentest.Draws(t, races, check)
		gentest.Reduces(t, races, func(r Race) int { return len(r.Updates) }, check)
	}
}
