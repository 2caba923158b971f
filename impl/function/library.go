package function

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/limits"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Registry gives the signatures of ops. A Library is one.
type Registry interface {
	// LookUp fails with NotFound for an unknown name.
	LookUp(name string) (*ops.Signature, error)
}

// Primitives is the registry of TensorFlow's primitive ops.
type Primitives struct{}

// LookUp implements Registry.
func (Primitives) LookUp(name string) (*ops.Signature, error) {
	if signature := ops.Lookup(name); signature != nil {
		return signature, nil
	}
	return nil, spec.Errorf(spec.NotFound, "%q is neither a primitive op nor a function of the library", name)
}

// A Library maps names to functions and to their gradients, and falls back on a
// registry of ops. It is safe for concurrent use, and every change is atomic. It
// keeps the messages it is given, which must not change afterwards.
//
// The zero value is an empty library over Primitives.
type Library struct {
	registry Registry // nil for Primitives

	mutex     sync.RWMutex
	functions map[string]*Function
	gradients map[string]string
}

// A Function is a definition with its signature resolved.
type Function struct {
	Def       *pb.FunctionDef
	Signature *ops.Signature
}

// NewLibrary returns a library over Primitives to which def, which may be nil,
// has been added.
func NewLibrary(def *pb.FunctionDefLibrary) (*Library, error) { return NewLibraryOver(nil, def) }

// NewLibraryOver is NewLibrary with another default registry.
func NewLibraryOver(registry Registry, def *pb.FunctionDefLibrary) (*Library, error) {
	l := &Library{registry: registry}
	if err := l.AddLibrary(def); err != nil {
		return nil, err
	}
	return l, nil
}

// DefaultRegistry returns the registry that the library falls back on.
func (l *Library) DefaultRegistry() Registry { return cmp.Or[Registry](l.registry, Primitives{}) }

// Clone returns a library with the same content, which changes independently.
func (l *Library) Clone() *Library {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return &Library{registry: l.registry, functions: maps.Clone(l.functions), gradients: maps.Clone(l.gradients)}
}

// Add adds a function, or does nothing if an equal one is there. A different one
// of its name, or an op of the default registry, gives InvalidArgument. The body
// is not checked until it is instantiated.
func (l *Library) Add(def *pb.FunctionDef) error {
	return l.AddLibrary(&pb.FunctionDefLibrary{Function: []*pb.FunctionDef{def}})
}

// AddGradient names the gradient of a function; neither need be in the library.
// If the function has another gradient it gives InvalidArgument. An empty name
// stands for no gradient.
func (l *Library) AddGradient(def *pb.GradientDef) error {
	return l.AddLibrary(&pb.FunctionDefLibrary{Gradient: []*pb.GradientDef{def}})
}

// Merge is AddLibrary for the content of another library, or of l itself.
func (l *Library) Merge(other *Library) error { return l.AddLibrary(other.Proto()) }

// AddLibrary adds all the functions and gradients of def, as Add and AddGradient
// do, or none of them.
func (l *Library) AddLibrary(def *pb.FunctionDefLibrary) error {
	if len(def.GetFunction())+len(def.GetGradient()) == 0 {
		return nil
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	functions, gradients := make(map[string]*Function, len(def.Function)), map[string]string{}
	for _, f := range def.Function {
		if err := l.stageFunction(functions, f); err != nil {
			return fmt.Errorf("function %q: %w", f.GetSignature().GetName(), err)
		}
	}
	for _, g := range def.Gradient {
		if err := l.stageGradient(gradients, g); err != nil {
			return err
		}
	}
	if err := limits.Functions.Check(len(l.functions) + len(functions)); err != nil {
		return err
	}
	l.functions, l.gradients = merged(l.functions, functions), merged(l.gradients, gradients)
	return nil
}

func merged[V any](held, staged map[string]V) map[string]V {
	if len(held) == 0 {
		return staged
	}
	maps.Copy(held, staged)
	return held
}

func (l *Library) stageFunction(staged map[string]*Function, def *pb.FunctionDef) error {
	if def == nil {
		return spec.Errorf(spec.InvalidArgument, "the definition is nil")
	}
	name := def.GetSignature().GetName()
	if existing := cmp.Or(l.functions[name], staged[name]); existing != nil {
		if Equal(existing.Def, def) {
			return nil
		}
		return spec.Errorf(spec.InvalidArgument, "the library already has a different function of that name")
	}
	if l.isRegistered(name) {
		return spec.Errorf(spec.InvalidArgument, "an op has that name")
	}
	signature, err := ops.NewSignature(def.GetSignature())
	if err != nil {
		return err
	}
	staged[name] = &Function{def, signature}
	return nil
}

func (l *Library) isRegistered(name string) bool {
	if l.registry == nil {
		return ops.Lookup(name) != nil // spares the making of an error
	}
	_, err := l.registry.LookUp(name)
	return err == nil
}

func (l *Library) stageGradient(staged map[string]string, def *pb.GradientDef) error {
	name, gradient := def.GetFunctionName(), def.GetGradientFunc()
	if existing := cmp.Or(l.gradients[name], staged[name]); existing != "" && existing != gradient {
		return spec.Errorf(spec.InvalidArgument, "function %q cannot have the gradient %q: it has %q", name, gradient, existing)
	}
	if gradient != "" {
		staged[name] = gradient
	}
	return nil
}

// Remove removes a function and leaves its gradient. It gives InvalidArgument if
// there is no such function.
func (l *Library) Remove(name string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.functions[name] == nil {
		return spec.Errorf(spec.InvalidArgument, "the library has no function %q to remove", name)
	}
	delete(l.functions, name)
	return nil
}

// RemoveGradient forgets the gradient of a function. It gives InvalidArgument if
// there is none.
func (l *Library) RemoveGradient(name string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.gradients[name] == "" {
		return spec.Errorf(spec.InvalidArgument, "function %q has no gradient to remove", name)
	}
	delete(l.gradients, name)
	return nil
}

// Len returns the number of functions.
func (l *Library) Len() int {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return len(l.functions)
}

// Find returns the named function, or nil. It stays valid after a Remove.
func (l *Library) Find(name string) *Function {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return l.functions[name]
}

// FindGradient returns the name of a function's gradient, or "".
func (l *Library) FindGradient(name string) string {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return l.gradients[name]
}

// LookUp returns the signature of a function, else that of an op of the default
// registry, else NotFound.
func (l *Library) LookUp(name string) (*ops.Signature, error) {
	signature, _, err := l.Resolve(name)
	return signature, err
}

// Resolve is LookUp, and also says whether the name is a function of l.
func (l *Library) Resolve(name string) (signature *ops.Signature, isFunction bool, err error) {
	// No function has a primitive's name, so most nodes need not take the lock.
	if l.registry == nil {
		if signature := ops.Lookup(name); signature != nil {
			return signature, false, nil
		}
	}
	if f := l.Find(name); f != nil {
		return f.Signature, true, nil
	}
	signature, err = l.DefaultRegistry().LookUp(name)
	return signature, false, err
}

// CalleeAttr returns an attr of the function that node calls; never one of the
// node. For a spec.GradientOp that is the gradient of its spec.FuncAttr if the
// library names one, and else that function itself. If the node calls no function
// of the library, or the function lacks the attr, it gives InvalidArgument.
func (l *Library) CalleeAttr(node *pb.NodeDef, name string) (*pb.AttrValue, error) {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	callee := node.GetOp()
	if callee == spec.GradientOp {
		forward := node.GetAttr()[spec.FuncAttr].GetFunc().GetName()
		callee = cmp.Or(l.gradients[forward], forward)
	}
	if f := l.functions[callee]; f != nil && f.Def.GetAttr()[name].GetValue() != nil {
		return f.Def.Attr[name], nil
	}
	return nil, spec.AtNode(node.GetName(), spec.Errorf(spec.InvalidArgument, "it calls no function that has attr %q", name))
}

// GetAttr is CalleeAttr for a value of a known kind. Another kind gives
// InvalidArgument.
func GetAttr[T string | bool](l *Library, node *pb.NodeDef, name string) (result T, err error) {
	value, err := l.CalleeAttr(node, name)
	if err != nil {
		return result, err
	}
	var held any
	switch v := value.Value.(type) {
	case *pb.AttrValue_S:
		held = string(v.S)
	case *pb.AttrValue_B:
		held = v.B
	}
	result, ok := held.(T)
	if !ok {
		return result, spec.AtNode(node.GetName(), spec.Errorf(spec.InvalidArgument, "attr %q of its function is not a %T", name, result))
	}
	return result, nil
}

// HasOp reports whether any function has a node whose op matches.
func (l *Library) HasOp(matches func(op string) bool) bool {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	for _, f := range l.functions {
		if slices.ContainsFunc(f.Def.GetNodeDef(), func(n *pb.NodeDef) bool { return matches(n.GetOp()) }) {
			return true
		}
	}
	return false
}

// Proto returns the library's content, sorted by name. It shares the definitions.
// A nil library has none.
func (l *Library) Proto() *pb.FunctionDefLibrary {
	def := &pb.FunctionDefLibrary{}
	if l == nil {
		return def
	}
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	for _, name := range slices.Sorted(maps.Keys(l.functions)) {
		def.Function = append(def.Function, l.functions[name].Def)
	}
	for _, name := range slices.Sorted(maps.Keys(l.gradients)) {
		def.Gradient = append(def.Gradient, &pb.GradientDef{FunctionName: name, GradientFunc: l.gradients[name]})
	}
	return def
}
