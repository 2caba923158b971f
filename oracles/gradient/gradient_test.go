package gradient

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/adapters/bundled"
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/gradient"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/internal/core/fail"
	gradientgen "github.com/tfconform/conform/internal/families/gradient"
	"github.com/tfconform/conform/internal/families/op"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/oracles/internal/dual"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

func TestTheModelDecidesEveryOpWithAGradient(t *testing.T) {
	// These hand their upstream gradients on, and have no row of their own.
	decided := map[string]bool{
		"IdentityN": true, "Snapshot": true, "PlaceholderWithDefault": true, "ReadVariableOp": true,
		"PartitionedCall": true, "StatefulPartitionedCall": true,
	}
	calls := op.Smooth(generators.Settings{})
	for seed := range 4000 {
		call := calls.Example(seed)
		if answer, ok := dual.Differentiate(gradientgen.PointOf(call)); ok && slices.ContainsFunc(answer.Upstream, func(t spec.Tensor) bool { return t.Size() > 1 }) {
			decided[call.Op] = true
		}
	}
	count := 0
	for _, op := range arith.Ops() {
		if !slices.Contains(gradient.Ops(), op) {
			t.Errorf("%s is not in the registry", op)
		}
	}
	for _, op := range gradient.Ops() {
		if create, _ := gradient.Default.Lookup(op); create != nil {
			if count++; !decided[op] {
				t.Errorf("no case of %s is decided", op)
			}
		}
	}
	t.Logf("%d ops have a gradient, and %d have none", count, len(gradient.Ops())-count)
}

type emptyCreators struct{ impl.Reference }

func (emptyCreators) QueryRegistry(context.Context, *protocol.RegistryQuery) (*protocol.RegistryAnswer, error) {
	return &protocol.RegistryAnswer{Registration: protocol.RegistryAnswer_CREATOR}, nil
}

func TestACreatorMustGiveAFunction(t *testing.T) {
	c, _ := registryCase(op.Smooth(generators.Settings{}).Example(1))
	if o := checkFollowsRegistry(t.Context(), property.NewSubject(emptyCreators{}, 0), c); o.Status != property.Failed || o.Kind != fail.Wrong {
		t.Errorf("got %v: %s", o.Status, o.Summary)
	}
}

func startTensorFlowTape(t *testing.T) *adapters.Host {
	argv := testenv.Adapter(t, "tensorflow")
	adapter, _ := bundled.Lookup("tensorflow")
	companion, err := adapter.Companion()
	if err != nil {
		t.Fatal(err)
	}
	host, err := adapters.Start(t.Context(), argv, adapters.Options{Timeout: time.Minute, Companion: companion})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	return host
}

func TestTensorFlowsExclusions(t *testing.T) {
	tape := startTensorFlowTape(t)
	s := property.NewSubject(tape, 0)
	t.Run("are read as they were observed", func(t *testing.T) {
		text, err := os.ReadFile(testenv.Shared(t, "tensorflow-facts", "gradient-exclusions.json"))
		var observed struct{ Inputs, Outputs map[string][]int }
		if err != nil || json.Unmarshal(text, &observed) != nil {
			t.Fatal("cannot read the observations: ", err)
		}
		want := func(table map[string][]int, op string) string {
			if indices, isListed := table[op]; !isListed || len(indices) > 0 {
				return spec.UnusedAt(indices...).String()
			}
			return spec.AllUnused().String()
		}
		for _, op := range ops.Names() {
			if got, err := askExclusions(t.Context(), s, op); err != nil || got.Inputs.String() != want(observed.Inputs, op) || got.Outputs.String() != want(observed.Outputs, op) {
				t.Errorf("%s: got %v, %v", op, got, err)
			}
		}
	})

	t.Run("tell the driver's faults from a gradient function's errors", func(t *testing.T) {
		x := []spec.Tensor{spec.Scalar[float32](1)}
		unset := &pb.NameAttrList{Name: "Sin", Attr: pb.Attrs{"T": {}}} // which the driver cannot convert
		if _, err := tape.Forward(t.Context(), unset, x); !errors.Is(err, spec.ErrAdapter) {
			t.Errorf("forward: got %v", err)
		}
		if _, err := tape.Backward(t.Context(), spec.TapeEntry{Op: unset, Inputs: x}, x); !errors.Is(err, spec.ErrAdapter) {
			t.Errorf("backward: got %v", err)
		}
		sin := &pb.NameAttrList{Name: "Sin", Attr: pb.Attrs{"T": pb.TypeAttr(spec.Float32)}}
		if _, err := tape.Backward(t.Context(), spec.TapeEntry{Op: sin}, x); err == nil || !judge.IsAnswer(err) {
			t.Errorf("without its input: got %v", err)
		}
	})

	// An op whose calls all fail would be passed over in silence.
	t.Run("hold for every op that is generated", func(t *testing.T) {
		const callsOfEach = 2
		checked, reasons, excluding := map[string]int{}, map[string]string{}, map[string]bool{}
		drafts := exclusionProperties[0].Drafts(generators.Settings{})
		for seed := range 4000 {
			c, _ := drafts.Example(seed).Case()
			if checked[c.Cause] == callsOfEach {
				continue
			}
			r, o := record(t.Context(), s, corpus.MessagesOf[*protocol.TapeCall](c)[0])
			if o.Status != property.Passed || !slices.ContainsFunc(r.gradients, func(g spec.Tensor) bool { return !g.IsDead() }) {
				reasons[c.Cause] = o.Summary
				continue
			}
			var err error
			if r.unused, err = askExclusions(t.Context(), s, c.Cause); err != nil {
				t.Fatal(err)
			}
			if checked[c.Cause]++; !r.unused.Inputs.None() || !r.unused.Outputs.None() {
				excluding[c.Cause] = true
			}
			for _, o := range []property.Outcome{checkWithholding(t.Context(), r), checkPoison(t.Context(), r)} {
				if o.Status != property.Passed {
					t.Errorf("seed %d: %s", seed, o.Summary)
				}
			}
		}
		for _, op := range slices.Sorted(maps.Keys(reasons)) {
			isUnregistered := slices.Contains([]string{"Mod", "TruncateMod", "SoftsignGrad"}, op)
			if checked[op] == 0 && !isUnregistered {
				t.Errorf("no call of %s gives a gradient: %s", op, reasons[op])
			}
		}
		if t.Logf("%d ops are checked, %d with unused tensors", len(checked), len(excluding)); len(excluding) < 100 {
			t.Fail()
		}
	})
}
