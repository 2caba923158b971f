package funcruntime

import (
	"context"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/payload"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/families/funcruntime"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/internal/runtimemodel"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/protocol"
)

// Properties lists the properties of this package, in the order of reports.
var Properties = judge.Component(fail.Runtime, runtimeProperties, distributedProperties)

type (
	runtimeActions = []funcruntime.Action
	interrupts     = []protocol.RuntimeCall_Run_Interrupt
)

const (
	uninterrupted  = protocol.RuntimeCall_Run_NONE
	cancelFirst    = protocol.RuntimeCall_Run_CANCEL_FIRST
	cancelAtSignal = protocol.RuntimeCall_Run_CANCEL_AT_SIGNAL
	stopAtSignal   = protocol.RuntimeCall_Run_STOP_WORKERS_AT_SIGNAL
)

var (
	mostlyRuns      = runtimeActions{funcruntime.Instantiating, funcruntime.Running, funcruntime.Running}
	runsAndReleases = runtimeActions{funcruntime.Instantiating, funcruntime.Releasing, funcruntime.Running,
		funcruntime.Running}
	racesAndRuns = runtimeActions{funcruntime.Racing, funcruntime.Releasing, funcruntime.Running, funcruntime.Running}
)

var runtimeProperties = []*property.Property{
	scripted("runtime.run-gives-results", "A run calls back once, with its function's results or error.",
		"1 2", judge.AnyOf(
			judge.Weighted(2, nil, runtimeScripts(funcruntime.Focus{
				Functions: strings.Fields("Swap Swap NestedScale Magnitude Triangle DeadIfNegative FailIfNegative"),
				Actions:   mostlyRuns, Mistakes: true,
			})),
			judge.Weighted(1, nil, property.Drafts(funcruntime.Bodies, librariesCase)),
		)),
	scripted("runtime.handles-are-shared", "The same instantiation has one handle, and a different one another.",
		"3 4", runtimeScripts(funcruntime.Focus{
			Functions: strings.Fields("Swap Swap Swap Scale Count Broken Missing Neg"), Actions: runtimeActions{funcruntime.Instantiating},
			Devices: 2, StateHandles: true, Mistakes: true,
		})),
	scripted("runtime.release-frees-state", "A handle and its state last until the last release, and no longer.",
		"5", runtimeScripts(funcruntime.Focus{Functions: strings.Fields("Count Count Scale"), Actions: runsAndReleases,
			Devices: 2})),
	scripted("runtime.state-follows-handle", "State in kernels belongs to a handle, and variables to a device.",
		"6", runtimeScripts(funcruntime.Focus{Functions: strings.Fields("Count Count Store Store Load Tick"),
			Actions: mostlyRuns, Devices: 2, StateHandles: true})),
	scripted("runtime.state-handle-covers-callees",
		"Different state handles share no state in the functions that they call.",
		"7", runtimeScripts(funcruntime.Focus{Functions: strings.Fields("NestedCount"), Actions: mostlyRuns,
			StateHandles: true})),
	scripted("runtime.overlay-replaces-library", "An overlay stands in for the whole library.",
		"8", judge.AnyOf(
			judge.Weighted(1, nil, runtimeScripts(funcruntime.Focus{
				Functions: strings.Fields(`Scale NestedScale NestedScale Count OverlayScale Magnitude
					BranchedScale BranchedOverlayScale PartitionedScale PartitionedOverlayScale`),
				Actions: mostlyRuns, Devices: 2, Overlays: true,
			})),
			judge.Weighted(1, nil, property.Drafts(funcruntime.Overlays, librariesCase)),
		)),
	scripted("runtime.target-picks-device", "A function runs on its target, and a run from another device says so.",
		"2 9 10", runtimeScripts(funcruntime.Focus{Functions: strings.Fields("Place Place Swap FailIfNegative"),
			Actions: mostlyRuns, Devices: 3, Mistakes: true})),
	scripted("runtime.step-reaches-kernels", "A run's step id, step container and runner are the ones used.",
		"11", runtimeScripts(funcruntime.Focus{Functions: strings.Fields("StepID StepCount NestedStepCount"),
			Actions: mostlyRuns, Devices: 2, Steps: true})),
	scripted("runtime.statistics-list-executions", "The statistics list the nodes that ran, as often as they ran.",
		"12", runtimeScripts(funcruntime.Focus{Functions: strings.Fields("NestedScale Magnitude Triangle Countdown FailIfNegative"), Actions: mostlyRuns, Stats: true})),
	scripted("runtime.rendezvous-delivers",
		"A tensor passes along Sends and Recvs, in one run or several, however they are listed.",
		"13", property.Drafts(funcruntime.Relays, relayCase)),
	scripted("runtime.created-rendezvous-is-private",
		"With create_rendezvous a run needs no rendezvous, and uses none that it is given.",
		"14", property.Drafts(funcruntime.PrivateRelays, relayCase)),
	scripted("runtime.cancellation-ends-run",
		"A cancelled run ends with CANCELLED, whether it has yet to start, loops or waits.",
		"15", runtimeScripts(funcruntime.Focus{
			Functions: strings.Fields("Spin NestedSpin WiredSpin Wait Count"), Actions: mostlyRuns, Devices: 2, Interrupts: interrupts{cancelAtSignal, cancelFirst},
		})),
	scripted("runtime.creator-comes-first", "Kernels come from the custom creator, else from the library or the op.",
		"16", runtimeScripts(funcruntime.Focus{
			Functions: strings.Fields("Count Place Refused"), Actions: runtimeActions{funcruntime.CreatingKernel,
				funcruntime.Running}, Devices: 2, WithoutProbes: true,
		})),
	scripted("runtime.describes-itself", "A runtime gives back its bodies, device, library, environment and version, and knows what is stateful.",
		"17 18", runtimeScripts(funcruntime.Focus{
			Functions: strings.Fields("Swap Scale NestedScale Magnitude Store"), Devices: 2, Mistakes: true,
			Actions: runtimeActions{funcruntime.Instantiating, funcruntime.Inspecting, funcruntime.AskingStateful,
				funcruntime.Describing},
		})),
	scripted("runtime.clone-is-independent",
		"A clone has the same functions and devices, and shares neither library nor kernels.",
		"19", runtimeScripts(funcruntime.Focus{
			Functions: strings.Fields("Count Count Store Load OverlayScale"), Devices: 2,
			Actions: runtimeActions{funcruntime.Cloning, funcruntime.AddingFunction, funcruntime.Describing,
				funcruntime.Instantiating, funcruntime.Instantiating,
				funcruntime.Running, funcruntime.Running, funcruntime.Running},
		})),
	scripted("runtime.callers-may-race", "Threads that instantiate, run and release one function do not disturb each other.",
		"20", judge.AnyOf(
			judge.Weighted(4, nil, runtimeScripts(funcruntime.Focus{
				Functions: strings.Fields("Scale Swap Count"), Actions: racesAndRuns, Devices: 2,
			})),
			judge.Weighted(2, nil, runtimeScripts(funcruntime.Focus{
				Functions: strings.Fields("StepCount NestedStepCount Store Store Load Tick"),
				Actions:   racesAndRuns, Devices: 2, Steps: true,
			})),
			judge.Weighted(1, funcruntime.ResourceRaceOps, property.Drafts(funcruntime.ResourceRaces, raceCase)),
			judge.Weighted(1, funcruntime.ReferenceRaceOps, property.Drafts(funcruntime.ReferenceRaces, raceCase)),
		)),
}

var distributedProperties = []*property.Property{
	scripted("distributed.remote-equals-local",
		"A function gives the same values, error codes and statistics on a worker as locally.",
		"1", runtimeScripts(funcruntime.Focus{
			Functions: strings.Fields("Swap Swap NestedScale Triangle StepID DeadIfNegative FailIfNegative Load Broken"), Actions: mostlyRuns,
			Workers: 1, Steps: true, Stats: true, Mistakes: true,
		})),
	scripted("distributed.handles-follow-target",
		"Each worker has its own instantiations, which are shared and released like local ones.",
		"2", runtimeScripts(funcruntime.Focus{Functions: strings.Fields("Place Count"), Actions: runsAndReleases,
			Workers: 2, StateHandles: true})),
	scripted("distributed.cancellation-crosses", "Cancelling a remote run stops it in the worker.",
		"3", runtimeScripts(funcruntime.Focus{
			Functions: strings.Fields("Wait"), Actions: runtimeActions{funcruntime.Running}, Workers: 1, Interrupts: interrupts{cancelAtSignal, cancelFirst},
		})),
	scripted("distributed.lost-worker-is-unavailable",
		"A worker that is lost gives UNAVAILABLE, and takes nothing else with it.",
		"4", runtimeScripts(funcruntime.Focus{
			Functions: strings.Fields("Wait Place"), Actions: runtimeActions{funcruntime.Instantiating,
				funcruntime.Running, funcruntime.Running, funcruntime.StoppingWorker},
			Workers: 2, Interrupts: interrupts{stopAtSignal},
		})),
}

// scripted declares a property whose case is a script and the trace that it must
// give. Its clauses are these numbers in its component.
func scripted(
	id, claim, numbers string, cases func(generators.Settings) *rapid.Generator[property.Draft],
) *property.Property {
	component, _, _ := strings.Cut(id, ".")
	p := &property.Property{ID: id, Claim: claim, Needs: []spec.Capability{spec.Running}, Drafts: cases,
		Fits: holdsScript, Check: checkScript, Reproducer: repro.CallsRuntime}
	if component == "distributed" {
		p.Needs[0], p.Reproducer = spec.Distributing, repro.RunsGraph
	}
	for number := range strings.FieldsSeq(numbers) {
		p.Clauses = append(p.Clauses, component+"."+number)
	}
	return p
}

func runtimeScripts(focus funcruntime.Focus) func(generators.Settings) *rapid.Generator[property.Draft] {
	return property.Drafts(focus.Scripts, func(calls funcruntime.Calls) (*corpus.Case, bool) {
		script := calls.Script()
		want, decided := runtimemodel.Answer(script)
		return &corpus.Case{Messages: []proto.Message{script, want}}, decided
	})
}

func relayCase(relay funcruntime.Relay) (*corpus.Case, bool) {
	script := relay.Script()
	return &corpus.Case{Messages: []proto.Message{script, runtimemodel.AnswerRelay(relay, script)}}, true
}

func raceCase(race funcruntime.Race) (*corpus.Case, bool) {
	script := race.Script()
	return &corpus.Case{Messages: []proto.Message{script, runtimemodel.AnswerRace(race, script)}}, true
}

func holdsScript(c *corpus.Case) bool {
	scripts, wants := corpus.MessagesOf[*protocol.RuntimeScript](c), corpus.MessagesOf[*protocol.RuntimeTrace](c)
	return len(scripts) == 1 && len(wants) == 1 && len(scripts[0].Calls) == len(wants[0].Results) &&
		payload.CheckScript(scripts[0]) == nil
}

func checkScript(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	script, want := corpus.MessagesOf[*protocol.RuntimeScript](c)[0], corpus.MessagesOf[*protocol.RuntimeTrace](c)[0]
	got, err := judge.PlayRuntime(ctx, s, script)
	if err != nil {
		return property.FailedWith("the script", err)
	}
	if len(got.GetResults()) != len(script.Calls) {
		return property.Wrongf("the trace miscounts", "the trace has %d results for %d calls", len(got.GetResults()),
			len(script.Calls))
	}
	d := runtimemodel.Compare(script, got, want)
	if d == nil {
		return property.Outcome{}
	}
	method := protocol.Chosen(script.Calls[d.Call])
	o := property.Wrongf(fail.Symptom(d.Aspect),
		"call %d, %s gives %s: %s, want %s", d.Call, method, d.Aspect, d.Got, d.Want)
	o = o.In(fmt.Sprint(method, " gives"))
	o.Site = fmt.Sprint(method)
	if d.Error != nil {
		o.Kind, o.Symptom, o.Code, o.Words = fail.Error, fail.Fails, spec.CodeOf(d.Error), d.Error.Error()
		o.IsMiscoded = d.WantsError
	}
	for i, call := range script.Calls[:d.Call+1] {
		o.Detail += fmt.Sprintf("%d: %s\n", i, strings.Join(strings.Fields(call.String()), " "))
	}
	return o
}
