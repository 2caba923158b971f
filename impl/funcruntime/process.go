// Package funcruntime instantiates the functions of a library on devices and runs
// them. A Process holds one Runtime for each of its devices; handles are valid in
// all of them. Everything here is safe for concurrent use.
package funcruntime

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// DefaultDevice is the device of a Process that is given none.
const DefaultDevice = "/job:localhost/replica:0/task:0/device:CPU:0"

// Config describes a Process. The zero value gives one device and no functions.
type Config struct {
	Devices         []string // names, which are compared as written
	Library         *function.Library
	GraphDefVersion int
	Env             Env
	KernelCreator   KernelCreator
	Distributed     Distributed // reaches the devices of other processes
}

// Env is what a Process takes from its surroundings.
type Env struct {
	Go  func(func())     // starts the runs that name no Runner; by default a goroutine
	Now func() time.Time // times the statistics; by default time.Now
}

// A KernelCreator is asked first for the kernel of each node that computes or
// calls. It returns nil, nil to leave the node to the usual kernel.
type KernelCreator func(r *Runtime, n graph.Node) (kernels.Kernel, error)

// A LocalHandle stands for an instantiation in a Distributed.
type LocalHandle uint64

// InvalidLocalHandle stands for no instantiation.
const InvalidLocalHandle = ^LocalHandle(0)

// Distributed instantiates and runs functions in other processes. Package
// distributed implements it over gRPC.
type Distributed interface {
	// Instantiate makes a new instantiation, with state of its own, on opts.Target.
	Instantiate(ctx context.Context, library *function.Library, f *pb.NameAttrList, opts InstantiateOptions) (LocalHandle, error)
	// Run is Runtime.Run, except that it does not use opts.Runner.
	Run(ctx context.Context, h LocalHandle, args []spec.Tensor, opts RunOptions, done func([]spec.Tensor, error))
	Release(ctx context.Context, h LocalHandle) error
}

// A Device holds the state that outlives instantiations, such as variables.
type Device struct {
	Name      string
	Resources kernels.Resources
}

// A Process is the runtimes of several devices, over one library.
type Process struct {
	config   Config
	runtimes []*Runtime

	mutex    sync.Mutex
	next     Handle
	byKey    map[instanceKey]*instance
	byHandle map[Handle]*instance
}

// NewProcess fails if a device's name is empty or repeated.
func NewProcess(config Config) (*Process, error) {
	if len(config.Devices) == 0 {
		config.Devices = []string{DefaultDevice}
	}
	if config.Library == nil {
		config.Library, _ = function.NewLibrary(nil) // there is nothing to refuse
	}
	if config.Env.Go == nil {
		config.Env.Go = func(run func()) { go run() }
	}
	if config.Env.Now == nil {
		config.Env.Now = time.Now
	}
	devices := make([]*Device, len(config.Devices))
	for i, name := range config.Devices {
		if name == "" || slices.Contains(config.Devices[:i], name) {
			return nil, spec.Errorf(spec.InvalidArgument, "the device name %q is empty or repeated", name)
		}
		devices[i] = &Device{Name: name}
	}
	return newProcess(config, devices), nil
}

func newProcess(config Config, devices []*Device) *Process {
	p := &Process{config: config, byKey: map[instanceKey]*instance{}, byHandle: map[Handle]*instance{}}
	for _, device := range devices {
		p.runtimes = append(p.runtimes, &Runtime{p, device})
	}
	return p
}

// Runtime returns the runtime of a device, or nil if the process has none of that name.
func (p *Process) Runtime(device string) *Runtime {
	for _, r := range p.runtimes {
		if r.device.Name == device {
			return r
		}
	}
	return nil
}

// A Runtime is a Process as seen from one of its devices.
type Runtime struct {
	process *Process
	device  *Device
}

// Process returns the process that r is part of.
func (r *Runtime) Process() *Process { return r.process }

// Device returns the device on which functions run unless they have a target.
func (r *Runtime) Device() *Device { return r.device }

// Library returns the process's own library, never an overlay.
func (r *Runtime) Library() *function.Library { return r.process.config.Library }

// Env returns the environment, with its defaults filled in.
func (r *Runtime) Env() Env { return r.process.config.Env }

// GraphDefVersion returns the version that the process was given.
func (r *Runtime) GraphDefVersion() int { return r.process.config.GraphDefVersion }

// IsStateful reports whether the signature of a function of Library, or of a
// primitive op, says that it is stateful. It is false for any other name.
func (r *Runtime) IsStateful(name string) bool {
	signature, err := r.Library().LookUp(name)
	return err == nil && signature.Def.GetIsStateful()
}

// Clone returns the runtime of r's device in a new process, which has a copy of
// the library and no instantiations. The devices, with their variables, are shared.
func (r *Runtime) Clone() *Runtime {
	config := r.process.config
	config.Library = config.Library.Clone()
	var devices []*Device
	for _, sibling := range r.process.runtimes {
		devices = append(devices, sibling.device)
	}
	return newProcess(config, devices).Runtime(r.device.Name)
}
