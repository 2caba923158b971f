package ops

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var registered sync.Map // op name to *Signature

func lookupRegistered(name string) *Signature {
	found, _ := registered.Load(name)
	signature, _ := found.(*Signature)
	return signature
}

var opName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z_][A-Za-z0-9_>]*$`) })

// MayBeCustom reports whether name is no op here, yet could be one where a library
// of custom ops is loaded.
func MayBeCustom(name string) bool { return Lookup(name) == nil && opName().MatchString(name) }

// SeemsCustom is MayBeCustom, but takes a name with two leading underscores for that
// of a missing function, as TensorFlow names its own so.
func SeemsCustom(name string) bool { return MayBeCustom(name) && !strings.HasPrefix(name, "__") }

// Register adds a primitive op for the life of the process; no function can then
// have its name. Registering an op again with an equal definition does nothing,
// and with another gives AlreadyExists. It is safe for concurrent use.
func Register(def *pb.OpDef) error {
	signature, err := NewSignature(proto.CloneOf(def))
	if err == nil {
		err = signature.checkPrimitive()
	}
	if err != nil {
		return spec.Errorf(spec.InvalidArgument, "op %q: %v", def.GetName(), err)
	}
	if Lookup(def.Name) == nil {
		registered.LoadOrStore(def.Name, signature)
	}
	if !proto.Equal(Lookup(def.Name).Def, def) {
		return spec.Errorf(spec.AlreadyExists, "op %q already has another signature", def.Name)
	}
	return nil
}

func (s *Signature) checkPrimitive() error {
	if !opName().MatchString(s.Def.GetName()) {
		return spec.Errorf(spec.InvalidArgument, "the name must match %v", opName())
	}
	for _, arg := range slices.Concat(s.Inputs, s.Outputs) {
		if arg.Type == 0 && arg.TypeAttr == None && arg.TypeListAttr == None {
			return spec.Errorf(spec.InvalidArgument, "argument %q has no dtype", arg.Name)
		}
	}
	for _, attr := range s.Attrs {
		if value := attr.Def.GetDefaultValue(); value != nil {
			if err := attr.Check(value); err != nil {
				return err
			}
		}
	}
	return nil
}
