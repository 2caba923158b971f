package distributed_test

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/impl/distributed"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

const functions = `
function { signature {name: "Echo" X_TO_Y}
	node_def {name: "y" op: "Identity" input: "x" attr {key: "T" value {type: DT_INT32}}} ret {key: "y" value: "y:output:0"} }
function { signature {name: "Endless" X_TO_Y} node_def {name: "c" op: "Endless" input: "x"} ret {key: "y" value: "c:y:0"} }
function { signature {name: "Store" X_TO_Y} VARIABLE
	node_def {name: "a" op: "AssignVariableOp" input: ["v:resource:0", "x"] DTYPE} ret {key: "y" value: "x"} }
function { signature {name: "Load" X_TO_Y} VARIABLE
	node_def {name: "r" op: "ReadVariableOp" input: "v:resource:0" DTYPE} ret {key: "y" value: "r:value:0"} }
# Stores x, which shows that it has begun, and then waits for ever.
function { signature {name: "Wait" X_TO_Y} node_def {name: "s" op: "Store" input: "x"}
	node_def {name: "r" op: "_Recv" input: "^s" attr {key: "tensor_type" value {type: DT_INT32}} attr {key: "tensor_name" value {s: "k"}}
		attr {key: "send_device" value {s: "d"}} attr {key: "recv_device" value {s: "d"}} attr {key: "send_device_incarnation" value {i: 1}}}
	ret {key: "y" value: "r:tensor:0"} }
`

func testLibrary(t *testing.T) *function.Library {
	const dtype = `attr {key: "dtype" value {type: DT_INT32}}`
	text := strings.NewReplacer(
		"X_TO_Y", `input_arg {name: "x" type: DT_INT32} output_arg {name: "y" type: DT_INT32}`, "DTYPE", dtype,
		"VARIABLE", `node_def {name: "v" op: "VarHandleOp" attr {key: "shape" value {shape {}}} attr {key: "shared_name" value {s: "v"}} `+dtype+"}",
	).Replace(functions)
	def := &pb.FunctionDefLibrary{}
	if err := prototext.Unmarshal([]byte(text), def); err != nil {
		t.Fatal(err)
	}
	return must(function.NewLibrary(def))
}

type caller struct {
	runtime *funcruntime.Runtime
	options funcruntime.RunOptions
}

func newCaller(t *testing.T, cluster *distributed.Cluster) *caller {
	return &caller{
		must(funcruntime.NewProcess(funcruntime.Config{Library: testLibrary(t), Distributed: cluster})).Runtime(funcruntime.DefaultDevice),
		funcruntime.RunOptions{RemoteExecution: true, SourceDevice: funcruntime.DefaultDevice, CreateRendezvous: true},
	}
}

func (c *caller) call(ctx context.Context, device, name string, x spec.Tensor) (spec.Tensor, error) {
	h, err := c.runtime.Instantiate(ctx, &pb.NameAttrList{Name: name}, funcruntime.InstantiateOptions{Target: device})
	if err != nil {
		return spec.Dead, err
	}
	results, err := c.runtime.Call(ctx, h, []spec.Tensor{x}, c.options)
	if err != nil {
		return spec.Dead, err
	}
	return results[0], nil
}

// startWaiting returns once a run is under way in the worker of device.
func (c *caller) startWaiting(ctx context.Context, t *testing.T, device string, mark int32) <-chan error {
	ended := make(chan error, 1)
	go func() {
		_, err := c.call(ctx, device, "Wait", spec.Scalar(mark))
		ended <- err
	}()
	for {
		if seen, _ := c.call(ctx, device, "Load", spec.Scalar(mark)); seen.Equal(spec.Scalar(mark)) {
			return ended
		}
		select {
		case err := <-ended:
			t.Fatalf("the run ended with %v before it was seen", err)
		case <-time.After(time.Millisecond):
		}
	}
}

func startProcess(t *testing.T, binary, device string) (*exec.Cmd, string) {
	worker := exec.CommandContext(t.Context(), binary, "worker", "--device", device)
	worker.Stderr = os.Stderr
	output := must(worker.StdoutPipe())
	if err := worker.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = worker.Wait() }) // it has been killed
	address, err := bufio.NewReader(output).ReadString('\n')
	if err != nil || !strings.HasPrefix(address, "127.0.0.1:") {
		t.Fatalf("the worker printed %q, %v; want an address on loopback", address, err)
	}
	return worker, strings.TrimSpace(address)
}

func TestTwoWorkerProcesses(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "conform.exe")
	if output, err := exec.Command("go", "build", "-o", binary, "../../cmd/conform").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	victim, a := startProcess(t, binary, "a")
	_, b := startProcess(t, binary, "b")
	cluster := must(distributed.NewCluster(distributed.Options{Addresses: map[string]string{"a": a, "b": b}}))
	defer cluster.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c, seven := newCaller(t, cluster), spec.Scalar[int32](7)
	expect := func(device, name string, code spec.Code) {
		t.Helper()
		if got, err := c.call(ctx, device, name, seven); spec.CodeOf(err) != code || err == nil && !got.Equal(seven) {
			t.Errorf("%s on %q gives %v, %v; want the code %v", name, device, got, err, code)
		}
	}
	// Each device starts without the variable, though the one before has stored it.
	for _, device := range []string{"", "a", "b"} {
		expect(device, "Load", spec.FailedPrecondition)
		expect(device, "Store", spec.OK)
		expect(device, "Load", spec.OK)
		expect(device, "Missing", spec.NotFound)
	}

	cancellable, stop := context.WithCancel(ctx)
	defer stop()
	onA, onB := c.startWaiting(ctx, t, "a", 1), c.startWaiting(cancellable, t, "b", 2)
	if err := victim.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	if err := <-onA; spec.CodeOf(err) != spec.Unavailable {
		t.Errorf("the run whose worker was killed gives %v, want UNAVAILABLE", err)
	}
	expect("a", "Load", spec.Unavailable)
	expect("a", "Echo", spec.Unavailable)
	expect("b", "Echo", spec.OK)
	stop()
	if err := <-onB; spec.CodeOf(err) != spec.Cancelled {
		t.Errorf("the cancelled run gives %v, want CANCELLED", err)
	}
}
