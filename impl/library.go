package impl

// Scripts of calls on the call frame and on the function library.

import (
	"context"
	"errors"
	"sync"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// logCalls records a failure as its code, unless the call is unsupported.
func logCalls[Call any](calls []Call, perform func(Call, *protocol.CallLog_Entry) error) (*protocol.CallLog, error) {
	log := &protocol.CallLog{Entries: make([]*protocol.CallLog_Entry, len(calls))}
	for i, call := range calls {
		log.Entries[i] = &protocol.CallLog_Entry{}
		err := perform(call, log.Entries[i])
		if errors.Is(err, spec.ErrUnsupported) {
			return nil, err
		}
		log.Entries[i].Code = loggedCode(err)
	}
	return log, nil
}

func loggedCode(err error) string {
	if err == nil {
		return ""
	}
	return spec.CodeOf(err).String()
}

func firstOf[E any](list []E) (first E) {
	if len(list) > 0 {
		first = list[0]
	}
	return first
}

// DriveFrame implements spec.FrameDriver.
func (Reference) DriveFrame(_ context.Context, script *protocol.FrameScript) (*protocol.CallLog, error) {
	frame := function.NewFrame(script.GetArgTypes(), script.GetResultTypes())
	return logCalls(script.GetCalls(), func(call *protocol.FrameScript_Call, entry *protocol.CallLog_Entry) (err error) {
		given := make([]spec.Tensor, len(call.Tensors))
		for i, tensor := range call.Tensors {
			if given[i], err = spec.TensorFromProto(tensor); err != nil {
				return err
			}
		}
		var got []spec.Tensor
		switch call.Method {
		case protocol.FrameScript_Call_SIZES:
			entry.Numbers = []int64{int64(frame.NumArgs()), int64(frame.NumResults())}
		case protocol.FrameScript_Call_SET_ARGS:
			return frame.SetArgs(given)
		case protocol.FrameScript_Call_GET_ARG:
			got = make([]spec.Tensor, 1)
			got[0], err = frame.Arg(int(call.Index))
		case protocol.FrameScript_Call_SET_RESULT:
			return frame.SetResult(int(call.Index), firstOf(given))
		case protocol.FrameScript_Call_GET_RESULTS:
			got, err = frame.Results()
		case protocol.FrameScript_Call_CONSUME_RESULTS:
			got, err = frame.ConsumeResults()
		default:
			return spec.Unsupportedf("the frame method %v", call.Method)
		}
		if err != nil {
			return err
		}
		for _, tensor := range got {
			entry.Tensors = append(entry.Tensors, tensor.Proto())
		}
		return nil
	})
}

// DriveLibraries implements spec.LibraryDriver.
func (Reference) DriveLibraries(_ context.Context, script *protocol.LibraryScript) (*protocol.CallLog, error) {
	var registry function.Registry
	var err error
	if script.GetRegistered() != nil {
		if registry, err = function.NewLibrary(script.Registered); err != nil {
			return nil, err
		}
	}
	first, err := function.NewLibraryOver(registry, nil)
	if err != nil {
		return nil, err
	}
	libraries := map[bool]*function.Library{false: first, true: first.Clone()}
	return logCalls(script.GetCalls(), func(call *protocol.LibraryScript_Call, entry *protocol.CallLog_Entry) error {
		l, other := libraries[call.OnSecond], libraries[!call.OnSecond]
		switch call.Method {
		case protocol.LibraryScript_Call_COPY_OTHER:
			libraries[call.OnSecond] = other.Clone()
			return nil
		case protocol.LibraryScript_Call_REBUILD_OTHER:
			rebuilt, err := function.NewLibraryOver(other.DefaultRegistry(), other.Proto())
			if err == nil {
				libraries[call.OnSecond] = rebuilt
			}
			return err
		case protocol.LibraryScript_Call_ADD_OTHER:
			return l.Merge(other)
		}
		return callLibrary(l, call, entry)
	})
}

func callLibrary(l *function.Library, call *protocol.LibraryScript_Call, entry *protocol.CallLog_Entry) error {
	switch given := firstOf(call.Libraries); call.Method {
	case protocol.LibraryScript_Call_ADD_FUNCTION:
		return l.Add(firstOf(given.GetFunction()))
	case protocol.LibraryScript_Call_ADD_GRADIENT:
		return l.AddGradient(firstOf(given.GetGradient()))
	case protocol.LibraryScript_Call_ADD_LIBRARY:
		return l.AddLibrary(given)
	case protocol.LibraryScript_Call_ADD_SELF:
		return l.Merge(l)
	case protocol.LibraryScript_Call_ADD_CONCURRENTLY:
		entry.Codes = make([]string, len(call.Libraries))
		var adders sync.WaitGroup
		for i, library := range call.Libraries {
			adders.Go(func() { entry.Codes[i] = loggedCode(l.AddLibrary(library)) })
		}
		adders.Wait()
	case protocol.LibraryScript_Call_REMOVE_FUNCTION:
		return l.Remove(call.Name)
	case protocol.LibraryScript_Call_REMOVE_GRADIENT:
		return l.RemoveGradient(call.Name)
	case protocol.LibraryScript_Call_CONTENT:
		entry.Library, entry.Numbers = l.Proto(), []int64{int64(l.Len())}
	case protocol.LibraryScript_Call_FIND:
		if f := l.Find(call.Name); f != nil {
			entry.Library = &pb.FunctionDefLibrary{Function: []*pb.FunctionDef{f.Def}}
		}
	case protocol.LibraryScript_Call_FIND_GRADIENT:
		entry.Text = []byte(l.FindGradient(call.Name))
	case protocol.LibraryScript_Call_LOOK_UP:
		return logSignature(l, call.Name, entry)
	case protocol.LibraryScript_Call_LOOK_UP_DEFAULT:
		return logSignature(l.DefaultRegistry(), call.Name, entry)
	case protocol.LibraryScript_Call_GET_STRING_ATTR:
		text, err := function.GetAttr[string](l, call.Node, call.Name)
		entry.Text = []byte(text)
		return err
	case protocol.LibraryScript_Call_GET_BOOL_ATTR:
		holds, err := function.GetAttr[bool](l, call.Node, call.Name)
		if entry.Numbers = []int64{0}; holds {
			entry.Numbers[0] = 1
		}
		return err
	default:
		return spec.Unsupportedf("the library method %v", call.Method)
	}
	return nil
}

func logSignature(registry function.Registry, name string, entry *protocol.CallLog_Entry) error {
	signature, err := registry.LookUp(name)
	if err == nil {
		entry.Text, entry.Numbers = []byte(signature.Def.GetName()), []int64{int64(len(signature.Inputs))}
	}
	return err
}
