package model

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A Library is a value: a call gives a new one, so a refused call cannot harm it.
type Library struct {
	registered []*pb.FunctionDef
	functions  map[string]*pb.FunctionDef
	gradients  map[string]string // may hold empty names
}

// NewLibrary returns the empty library with which a script starts.
func NewLibrary(script *protocol.LibraryScript) Library {
	return Library{script.GetRegistered().GetFunction(), map[string]*pb.FunctionDef{}, map[string]string{}}
}

// An Effect is what a call gives, and the library after it.
type Effect struct {
	Entry   *Entry
	Library Library
}

// Perform lists the effects that a call may have.
func (l Library) Perform(call *protocol.LibraryScript_Call, other Library) []Effect {
	given := &pb.FunctionDefLibrary{}
	if len(call.Libraries) > 0 {
		given = call.Libraries[0]
	}
	switch call.Method {
	case protocol.LibraryScript_Call_ADD_FUNCTION:
		return []Effect{l.add(append(slices.Clip(given.Function), nil)[:1], nil)}
	case protocol.LibraryScript_Call_ADD_GRADIENT:
		return []Effect{l.add(nil, append(slices.Clip(given.Gradient), nil)[:1])}
	case protocol.LibraryScript_Call_ADD_LIBRARY:
		return []Effect{l.add(given.Function, given.Gradient)}
	case protocol.LibraryScript_Call_ADD_CONCURRENTLY:
		return l.addInAnyOrder(call.Libraries, map[int]string{})
	case protocol.LibraryScript_Call_ADD_OTHER:
		// The other may have kept a gradient with an empty name, which can clash now or later.
		content := other.content(true)
		kept := l.add(content.Function, content.Gradient)
		if kept.Entry.Code == "" {
			return []Effect{kept}
		}
		return []Effect{l.add(content.Function, other.content(false).Gradient), kept}
	case protocol.LibraryScript_Call_ADD_SELF:
		return []Effect{{&Entry{}, l}}
	case protocol.LibraryScript_Call_COPY_OTHER, protocol.LibraryScript_Call_REBUILD_OTHER:
		return []Effect{{&Entry{}, other}}
	case protocol.LibraryScript_Call_REMOVE_FUNCTION:
		return []Effect{l.remove(l.functions[call.Name] != nil, func(next Library) { delete(next.functions, call.Name) })}
	case protocol.LibraryScript_Call_REMOVE_GRADIENT:
		remove := func(next Library) { delete(next.gradients, call.Name) }
		gradient, isKept := l.gradients[call.Name]
		return []Effect{l.remove(gradient != "", remove), l.remove(isKept, remove)}
	}
	return []Effect{{l.query(call), l}}
}

func (l Library) clone() Library {
	return Library{l.registered, maps.Clone(l.functions), maps.Clone(l.gradients)}
}

func (l Library) remove(present bool, remove func(Library)) Effect {
	if !present {
		return Effect{refused(spec.InvalidArgument), l}
	}
	next := l.clone()
	remove(next)
	return Effect{&Entry{}, next}
}

func (l Library) add(functions []*pb.FunctionDef, gradients []*pb.GradientDef) Effect {
	next, refusal := l.clone(), Effect{refused(spec.InvalidArgument), l}
	for _, f := range functions {
		name := f.GetSignature().GetName()
		if held, ok := next.functions[name]; ok && !sameFunction(held, f) || l.defaultSignature(name) != nil {
			return refusal
		}
		next.functions[name] = cmp.Or(next.functions[name], f, &pb.FunctionDef{})
	}
	for _, g := range gradients {
		if held := next.gradients[g.GetFunctionName()]; held != "" && held != g.GetGradientFunc() {
			return refusal
		}
		next.gradients[g.GetFunctionName()] = g.GetGradientFunc()
	}
	return Effect{&Entry{}, next}
}

// addInAnyOrder adds those libraries that have no code yet.
func (l Library) addInAnyOrder(libraries []*pb.FunctionDefLibrary, codes map[int]string) (effects []Effect) {
	all := &Entry{}
	for i, library := range libraries {
		code, done := codes[i]
		if all.Codes = append(all.Codes, code); !done {
			added := l.add(library.Function, library.Gradient)
			codes[i] = added.Entry.Code
			effects = append(effects, added.Library.addInAnyOrder(libraries, codes)...)
			delete(codes, i)
		}
	}
	if effects == nil {
		return []Effect{{all, l}}
	}
	return effects
}

func (l Library) defaultSignature(name string) *pb.OpDef {
	for _, f := range l.registered {
		if f.GetSignature().GetName() == name {
			return f.Signature
		}
	}
	if op := ops.Lookup(name); op != nil {
		return op.Def
	}
	return nil
}

func (l Library) content(withEmpty bool) *pb.FunctionDefLibrary {
	content := &pb.FunctionDefLibrary{Function: slices.Collect(maps.Values(l.functions))}
	for name, gradient := range l.gradients {
		if withEmpty || gradient != "" {
			content.Gradient = append(content.Gradient, &pb.GradientDef{FunctionName: name, GradientFunc: gradient})
		}
	}
	return content
}

// Content is what the method CONTENT gives.
func (l Library) Content() *Entry {
	return &Entry{Library: l.content(false), Numbers: []int64{int64(len(l.functions))}}
}

func (l Library) query(call *protocol.LibraryScript_Call) *Entry {
	switch f := l.functions[call.Name]; call.Method {
	case protocol.LibraryScript_Call_FIND:
		if f == nil {
			return &Entry{}
		}
		return &Entry{Library: &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{f}}}
	case protocol.LibraryScript_Call_FIND_GRADIENT:
		return &Entry{Text: []byte(l.gradients[call.Name])}
	case protocol.LibraryScript_Call_LOOK_UP:
		return found(cmp.Or(f.GetSignature(), l.defaultSignature(call.Name)))
	case protocol.LibraryScript_Call_LOOK_UP_DEFAULT:
		return found(l.defaultSignature(call.Name))
	case protocol.LibraryScript_Call_GET_STRING_ATTR, protocol.LibraryScript_Call_GET_BOOL_ATTR:
		return l.calleeAttr(call)
	}
	return l.Content()
}

func found(signature *pb.OpDef) *Entry {
	if signature == nil {
		return refused(spec.NotFound)
	}
	return &Entry{Text: []byte(signature.Name), Numbers: []int64{int64(len(signature.InputArg))}}
}

func (l Library) calleeAttr(call *protocol.LibraryScript_Call) *Entry {
	callee := call.Node.GetOp()
	if callee == spec.GradientOp {
		if callee = call.Node.Attr[spec.FuncAttr].GetFunc().GetName(); l.gradients[callee] != "" {
			callee = l.gradients[callee]
		}
	}
	value, wantsBool := l.functions[callee].GetAttr()[call.Name], call.Method == protocol.LibraryScript_Call_GET_BOOL_ATTR
	switch kind := ops.KindOf(value); {
	case kind == ops.String && !wantsBool:
		return &Entry{Text: value.GetS()}
	case kind == ops.Bool && wantsBool:
		return &Entry{Numbers: []int64{map[bool]int64{true: 1}[value.GetB()]}}
	}
	return refused(spec.InvalidArgument)
}

// sameFunction overlooks only the order of nodes, as scripts vary nothing else.
func sameFunction(a, b *pb.FunctionDef) bool {
	normal := func(f *pb.FunctionDef) *pb.FunctionDef {
		return &pb.FunctionDef{Signature: f.GetSignature(), Attr: f.GetAttr(), Ret: f.GetRet(), NodeDef: sortedBy(f.GetNodeDef(), (*pb.NodeDef).GetName)}
	}
	return a == b || proto.Equal(normal(a), normal(b))
}

func sortedBy[E any](list []E, key func(E) string) []E {
	if len(list) < 2 {
		return list
	}
	return slices.SortedFunc(slices.Values(list), func(a, b E) int { return cmp.Compare(key(a), key(b)) })
}

// SameLibrary overlooks order, and gradients with an empty name.
func SameLibrary(a, b *pb.FunctionDefLibrary) bool {
	functions := func(l *pb.FunctionDefLibrary) []*pb.FunctionDef {
		return sortedBy(l.GetFunction(), func(f *pb.FunctionDef) string { return f.GetSignature().GetName() })
	}
	gradients := func(l *pb.FunctionDefLibrary) (pairs []string) {
		for _, g := range l.GetGradient() {
			if g.GetGradientFunc() != "" {
				pairs = append(pairs, g.FunctionName+"\x00"+g.GradientFunc)
			}
		}
		slices.Sort(pairs)
		return pairs
	}
	return slices.EqualFunc(functions(a), functions(b), sameFunction) && slices.Equal(gradients(a), gradients(b))
}
