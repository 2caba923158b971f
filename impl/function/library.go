package function

import (
	"fmt"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Library maps names to functions, and falls back on the primitive ops.
// It is safe for concurrent reading.
type Library struct {
	functions map[string]*Function
}

// A Function is a definition with its signature resolved.
type Function struct {
	Def       *pb.FunctionDef
	Signature *ops.Signature
}

// NewLibrary indexes def, which it keeps and which may be nil. A name may repeat
// only for equal functions, and may not be a primitive op's. Bodies are not
// checked until they are instantiated.
func NewLibrary(def *pb.FunctionDefLibrary) (*Library, error) {
	l := &Library{}
	if len(def.GetFunction()) > 0 {
		l.functions = make(map[string]*Function, len(def.Function))
	}
	for _, f := range def.GetFunction() {
		if err := l.add(f); err != nil {
			return nil, fmt.Errorf("function %q: %w", f.GetSignature().GetName(), err)
		}
	}
	return l, nil
}

func (l *Library) add(def *pb.FunctionDef) error {
	name := def.GetSignature().GetName()
	if existing := l.Find(name); existing != nil {
		if Equal(existing.Def, def) {
			return nil
		}
		return spec.Errorf(spec.InvalidArgument, "the library already has a different function of that name")
	}
	if ops.Lookup(name) != nil {
		return spec.Errorf(spec.InvalidArgument, "a primitive op has that name")
	}
	signature, err := ops.NewSignature(def.GetSignature())
	if err != nil {
		return err
	}
	l.functions[name] = &Function{def, signature}
	return nil
}

// Find returns the named function, or nil.
func (l *Library) Find(name string) *Function { return l.functions[name] }

// LookUp returns the signature of a function or a primitive op, or NotFound.
func (l *Library) LookUp(name string) (*ops.Signature, error) {
	if f := l.Find(name); f != nil {
		return f.Signature, nil
	}
	if signature := ops.Lookup(name); signature != nil {
		return signature, nil
	}
	return nil, spec.Errorf(spec.NotFound, "%q is neither a primitive op nor a function of the library", name)
}
