package main

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tfconform/conform/impl/distributed"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

const workerFunctions = `
	def echo a:int32 -> r:int32=a
	def fill a:int32 -> r:int32=n:output:0
	n = Fill a a
	def twice a:int32 -> r:int32=n:r:0
	m = fill a
	n = echo m:r:0
	def deep a:int32 -> r:int32=n:r:0
	n = twice a
	def endless a:int32 -> r:int32=w:output:0
	w = While a T=[int32] cond=echo body=same
	def same a:int32 -> r:int32=n:output:0
	n = Identity a
	def hoard a:int32 -> r:int32=a ^keep
	v = VarHandleOp
	big = Fill a a
	keep = AssignVariableOp v:resource:0 big:output:0`

// startWorker returns a runtime that reaches the device "a" of a new process.
func startWorker(t *testing.T, flags ...string) *funcruntime.Runtime {
	worker := exec.CommandContext(t.Context(), os.Args[0], append([]string{"worker", "--device=a"}, flags...)...)
	worker.Env, worker.Stderr = append(os.Environ(), roleVariable+"=conform"), os.Stderr
	stdout, err := worker.StdoutPipe()
	if err = errors.Join(err, worker.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = worker.Wait() }) // it is killed
	address, _ := bufio.NewReader(stdout).ReadString('\n')
	cluster, err := distributed.NewCluster(distributed.Options{Addresses: map[string]string{"a": strings.TrimSpace(address)}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	def := graphtext.Parse(workerFunctions).Library
	hoard := def.Function[len(def.Function)-1]
	hoard.Signature.Attr = []*pb.OpDef_AttrDef{{Name: "variable", Type: "string"}}
	handle := hoard.NodeDef[0]
	handle.Attr["shape"], handle.Attr["shared_name"] = pb.ShapeAttr(pb.NewShape(-1)), pb.PlaceholderAttr("variable")
	library, err := function.NewLibrary(def)
	if err != nil {
		t.Fatal(err)
	}
	process, err := funcruntime.NewProcess(funcruntime.Config{Library: library, Distributed: cluster})
	if err != nil {
		t.Fatal(err)
	}
	return process.Runtime(funcruntime.DefaultDevice)
}

func callWorker(t *testing.T, r *funcruntime.Runtime, f *pb.NameAttrList, x spec.Tensor, stats *funcruntime.Stats) error {
	h, err := r.Instantiate(t.Context(), f, funcruntime.InstantiateOptions{Target: "a"})
	if err != nil {
		return err
	}
	opts := funcruntime.RunOptions{RemoteExecution: true, SourceDevice: funcruntime.DefaultDevice, Stats: stats}
	_, err = r.Call(t.Context(), h, []spec.Tensor{x}, opts)
	return err
}

func TestEveryLimitHoldsInAWorker(t *testing.T) {
	named := func(name string) *pb.NameAttrList { return &pb.NameAttrList{Name: name} }
	nested := &pb.NameAttrList{Name: "echo", Attr: pb.Attrs{"_f": pb.FuncAttr(named("echo"))}}
	one, million := spec.Scalar[int32](1), spec.Scalar[int32](1<<20)
	counting := make([]int32, 1<<20)
	for i := range counting {
		counting[i] = int32(i)
	}
	for _, c := range []struct {
		flag  string
		f     *pb.NameAttrList
		x     spec.Tensor
		stats *funcruntime.Stats
	}{
		{"--max-file=1", named("echo"), spec.Vector(counting...), nil},
		{"--max-file=1", named("fill"), million, nil},
		{"--max-nodes=3", named("deep"), one, nil},
		{"--max-inlined-nodes=2", named("deep"), one, nil},
		{"--max-functions=2", named("deep"), one, nil},
		{"--max-attr-depth=1", nested, one, nil},
		{"--max-elements=100", named("echo"), spec.Vector(counting[:101]...), nil},
		{"--max-elements=100", named("fill"), million, nil},
		{"--max-call-depth=1", named("deep"), one, nil},
		{"--memory=16", named("fill"), spec.Scalar[int32](8 << 20), nil},
		{"--memory=16", named("endless"), one, new(funcruntime.Stats)},
		{"--timeout=200ms", named("endless"), one, nil},
	} {
		t.Run(c.flag, func(t *testing.T) {
			r := startWorker(t, c.flag)
			err := callWorker(t, r, c.f, c.x, c.stats)
			switch name, _, _ := strings.Cut(c.flag, "="); {
			case name == "--timeout" && spec.CodeOf(err) == spec.DeadlineExceeded:
			case !errors.Is(err, spec.ErrLimit) || !strings.Contains(err.Error(), name):
				t.Errorf("%s gives %v", c.f.Name, err)
			}
			if err := callWorker(t, r, named("echo"), one, nil); err != nil {
				t.Errorf("afterwards the worker gives %v", err)
			}
		})
	}
}

func TestAFullWorkerTakesNoMoreWork(t *testing.T) {
	r := startWorker(t, "--memory=32")
	// Each run leaves 12 MiB in a variable of its own.
	for i, variable := range []string{"a", "b", "c", "d"} {
		hoard := &pb.NameAttrList{Name: "hoard", Attr: pb.Attrs{"variable": pb.StringAttr(variable)}}
		err := callWorker(t, r, hoard, spec.Scalar[int32](3<<20), nil)
		if isFull := i == 3; isFull && !errors.Is(err, spec.ErrLimit) || !isFull && err != nil {
			t.Errorf("run %d gives %v", i, err)
		}
	}
}
