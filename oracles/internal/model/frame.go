package model

import (
	"slices"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// An Entry is what one call of a script gives.
type Entry = protocol.CallLog_Entry

func refused(code spec.Code) *Entry { return &Entry{Code: code.String()} }

// FrameLog returns what each call must give, and nil where anything is allowed.
func FrameLog(script *protocol.FrameScript) []*Entry {
	f := &callFrame{FrameScript: script, results: make([]*pb.TensorProto, len(script.ResultTypes))}
	var log []*Entry
	for _, call := range script.Calls {
		log = append(log, f.perform(call))
	}
	return log
}

type callFrame struct {
	*protocol.FrameScript
	args, results []*pb.TensorProto
	consumed      bool
}

func hasDType(t *pb.TensorProto, dtype spec.DType) bool { return t.GetDtype() == dtype }

func (f *callFrame) perform(call *protocol.FrameScript_Call) *Entry {
	at := int(call.Index)
	switch call.Method {
	case protocol.FrameScript_Call_SIZES:
		return &Entry{Numbers: []int64{int64(len(f.ArgTypes)), int64(len(f.ResultTypes))}}
	case protocol.FrameScript_Call_SET_ARGS:
		if f.args = call.Tensors; !slices.EqualFunc(f.args, f.ArgTypes, hasDType) {
			f.args = nil
			return refused(spec.InvalidArgument)
		}
		return &Entry{}
	case protocol.FrameScript_Call_GET_ARG:
		if at < 0 || at >= len(f.ArgTypes) {
			return refused(spec.InvalidArgument)
		}
		if f.args != nil {
			return &Entry{Tensors: f.args[at : at+1]}
		}
	case protocol.FrameScript_Call_SET_RESULT:
		return f.setResult(at, call.Tensors)
	case protocol.FrameScript_Call_GET_RESULTS, protocol.FrameScript_Call_CONSUME_RESULTS:
		if f.consumed {
			break
		}
		if f.consumed = call.Method == protocol.FrameScript_Call_CONSUME_RESULTS; slices.Contains(f.results, nil) {
			return refused(spec.Internal)
		}
		return &Entry{Tensors: f.results}
	}
	return nil
}

func (f *callFrame) setResult(at int, given []*pb.TensorProto) *Entry {
	switch {
	case at < 0 || at >= len(f.results) || len(given) == 0 || !hasDType(given[0], f.ResultTypes[at]):
		return refused(spec.InvalidArgument)
	case f.consumed:
		return nil
	case f.results[at] != nil:
		return refused(spec.Internal)
	}
	f.results[at] = given[0]
	return &Entry{}
}
