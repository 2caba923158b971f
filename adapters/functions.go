package adapters

// Both ends of the calls of spec/functions.go.

import (
	"context"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// DefineFunction implements spec.FunctionDefiner.
func (h *Host) DefineFunction(ctx context.Context, d *protocol.Definition) (*pb.FunctionDef, error) {
	request := &protocol.Request{Call: &protocol.Request_Define{Define: d}}
	return call(ctx, h, spec.Defining, request, func(r *protocol.Response_Defined) (*pb.FunctionDef, error) { return r.Defined, nil })
}

func (s server) define(ctx context.Context, d *protocol.Definition) (*protocol.Response, error) {
	result := &protocol.Response_Defined{}
	return &protocol.Response{Result: result}, using(s, spec.Defining, func(definer spec.FunctionDefiner) (err error) {
		result.Defined, err = definer.DefineFunction(ctx, d)
		return err
	})
}

// ArgTypes implements spec.ArgTyper.
func (h *Host) ArgTypes(ctx context.Context, query *protocol.ArgQuery) (*protocol.ArgTypes, error) {
	request := &protocol.Request{Call: &protocol.Request_ArgTypes{ArgTypes: query}}
	return call(ctx, h, spec.ArgTyping, request, func(r *protocol.Response_ArgTypes) (*protocol.ArgTypes, error) { return r.ArgTypes, nil })
}

func (s server) argTypes(ctx context.Context, query *protocol.ArgQuery) (*protocol.Response, error) {
	result := &protocol.Response_ArgTypes{}
	return &protocol.Response{Result: result}, using(s, spec.ArgTyping, func(typer spec.ArgTyper) (err error) {
		result.ArgTypes, err = typer.ArgTypes(ctx, query)
		return err
	})
}

// DebugString implements spec.DebugPrinter.
func (h *Host) DebugString(ctx context.Context, query *protocol.DebugQuery) (string, error) {
	request := &protocol.Request{Call: &protocol.Request_DebugString{DebugString: query}}
	return call(ctx, h, spec.DebugStrings, request, func(r *protocol.Response_Text) (string, error) { return string(r.Text), nil })
}

func (s server) debugString(ctx context.Context, query *protocol.DebugQuery) (*protocol.Response, error) {
	result := &protocol.Response_Text{}
	return &protocol.Response{Result: result}, using(s, spec.DebugStrings, func(printer spec.DebugPrinter) error {
		text, err := printer.DebugString(ctx, query)
		result.Text = []byte(text)
		return err
	})
}

// DriveFrame implements spec.FrameDriver.
func (h *Host) DriveFrame(ctx context.Context, script *protocol.FrameScript) (*protocol.CallLog, error) {
	request := &protocol.Request{Call: &protocol.Request_Frame{Frame: script}}
	return call(ctx, h, spec.CallFrames, request, logOfLength(len(script.GetCalls())))
}

// DriveLibraries implements spec.LibraryDriver.
func (h *Host) DriveLibraries(ctx context.Context, script *protocol.LibraryScript) (*protocol.CallLog, error) {
	request := &protocol.Request{Call: &protocol.Request_Library{Library: script}}
	return call(ctx, h, spec.Libraries, request, logOfLength(len(script.GetCalls())))
}

func logOfLength(calls int) func(*protocol.Response_Log) (*protocol.CallLog, error) {
	return func(r *protocol.Response_Log) (*protocol.CallLog, error) {
		if entries := len(r.Log.GetEntries()); entries != calls {
			return nil, faultf("got %d entries for %d calls", entries, calls)
		}
		return r.Log, nil
	}
}

func drive[Driver, Script any](
	ctx context.Context, s server, needs spec.Capability, method func(Driver, context.Context, Script) (*protocol.CallLog, error), script Script,
) (*protocol.Response, error) {
	result := &protocol.Response_Log{}
	return &protocol.Response{Result: result}, using(s, needs, func(driver Driver) (err error) {
		result.Log, err = method(driver, ctx, script)
		return err
	})
}
