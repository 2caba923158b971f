package library

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/internal/families/function"
	"github.com/tfconform/conform/oracles/internal/judge"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// Properties lists the properties of this package, in the order of reports.
var Properties = judge.Component(fail.Libraries, callFrameProperties, libraryProperties)

// A method that is listed twice is drawn twice as often.
var callFrameProperties = func() []*property.Property {
	const (
		sizes, setArgs, getArg = protocol.FrameScript_Call_SIZES, protocol.FrameScript_Call_SET_ARGS, protocol.FrameScript_Call_GET_ARG
		set, get, consume      = protocol.FrameScript_Call_SET_RESULT, protocol.FrameScript_Call_GET_RESULTS, protocol.FrameScript_Call_CONSUME_RESULTS
	)
	return []*property.Property{
		frameProperty("callframe.passes-arguments", "callframe.1",
			"A frame gives the callee the arguments that were set, and refuses wrong ones.",
			sizes, setArgs, setArgs, getArg, getArg, getArg, getArg, set),
		frameProperty("callframe.returns-results", "callframe.2",
			"A frame gives the caller the results that were set, once each is.",
			set, set, set, set, set, get, get, consume),
	}
}()

var libraryProperties = func() []*property.Property {
	const (
		add, remove, find        = protocol.LibraryScript_Call_ADD_FUNCTION, protocol.LibraryScript_Call_REMOVE_FUNCTION, protocol.LibraryScript_Call_FIND
		addGradient, addOther    = protocol.LibraryScript_Call_ADD_GRADIENT, protocol.LibraryScript_Call_ADD_OTHER
		addLibrary, concurrently = protocol.LibraryScript_Call_ADD_LIBRARY, protocol.LibraryScript_Call_ADD_CONCURRENTLY
		lookUp, clone            = protocol.LibraryScript_Call_LOOK_UP, protocol.LibraryScript_Call_COPY_OTHER
	)
	return []*property.Property{
		libraryProperty("library.holds-functions", "library.1",
			"A library holds the functions that were added and not removed, and refuses clashes.",
			find, add, add, remove),
		libraryProperty("library.holds-gradients", "library.2",
			"A library holds one gradient for a function, which outlives the function.",
			protocol.LibraryScript_Call_FIND_GRADIENT, addGradient, addGradient, add, remove),
		libraryProperty("library.removes-gradients", "library.3",
			"Removing a gradient removes only that, and fails if there is none.",
			protocol.LibraryScript_Call_REMOVE_GRADIENT, addGradient, addGradient, add),
		libraryProperty("library.add-is-atomic", "library.4", "After a refused add, a library is as it was.",
			addLibrary, addLibrary, addLibrary, addLibrary, addOther, addOther, protocol.LibraryScript_Call_ADD_SELF, add),
		libraryProperty("library.concurrent-adds-serialize", "library.5",
			"Concurrent adds give what they give in some order.",
			concurrently, remove, remove, add),
		libraryProperty("library.copies-are-independent", "library.6",
			"A copy and a round trip through a message keep everything and share nothing.",
			clone, clone, add, add, addGradient, addGradient, remove, protocol.LibraryScript_Call_REBUILD_OTHER, lookUp),
		libraryProperty("library.looks-up-signatures", "library.7",
			"LookUp finds functions, then the ops of the default registry.",
			lookUp, lookUp, add, add, remove, protocol.LibraryScript_Call_LOOK_UP_DEFAULT),
		libraryProperty("library.reads-callee-attrs", "library.8",
			"GetAttr reads the attrs of the function or gradient that a node calls.",
			protocol.LibraryScript_Call_GET_STRING_ATTR, protocol.LibraryScript_Call_GET_BOOL_ATTR, add, add, add, add, addGradient, addGradient),
	}
}()

func frameProperty(id, clause, claim string, methods ...protocol.FrameScript_Call_Method) *property.Property {
	return &property.Property{
		ID: id, Claim: claim, Clauses: []string{clause}, Needs: []spec.Capability{spec.CallFrames},
		Drafts: property.Drafts(function.FrameScripts(methods...), judge.LooseCase),
		Fits:   judge.Holds[*protocol.FrameScript](1),
		Check:  checkFrame,

		Reproducer: repro.CallsFrame,
	}
}

func checkFrame(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	script := corpus.MessagesOf[*protocol.FrameScript](c)[0]
	log, err := property.Ask(ctx, s, spec.CallFrames,
		func(ctx context.Context, d spec.FrameDriver) (*protocol.CallLog, error) {
			return d.DriveFrame(ctx, script)
		})
	if o := checkLog(log, len(script.Calls), err); o.Status != property.Passed {
		return o
	}
	for i, want := range model.FrameLog(script) {
		if want != nil && !sameEntry(want, log.Entries[i]) {
			return wrongEntry(i, script.Calls[i].Method, "gives a wrong answer", want, log.Entries[i])
		}
	}
	return property.Outcome{}
}

func libraryProperty(id, clause, claim string, methods ...protocol.LibraryScript_Call_Method) *property.Property {
	return &property.Property{
		ID: id, Claim: claim, Clauses: []string{clause}, Needs: []spec.Capability{spec.Libraries},
		Drafts: property.Drafts(function.LibraryScripts(methods...), judge.LooseCase),
		Fits:   judge.Holds[*protocol.LibraryScript](1),
		Check:  checkLibraries,

		Reproducer: repro.CallsLibrary,
	}
}

func checkLibraries(ctx context.Context, s *property.Subject, c *corpus.Case) property.Outcome {
	const triesForARace, mostLibraries = 3, 6
	script := corpus.MessagesOf[*protocol.LibraryScript](c)[0]
	// The model tries each order of a concurrent call's libraries.
	if slices.ContainsFunc(script.Calls, func(call *protocol.LibraryScript_Call) bool { return len(call.Libraries) > mostLibraries }) {
		return property.FailedWith("", spec.LimitErrorf("a call has more than %d libraries", mostLibraries))
	}
	if slices.ContainsFunc(script.Calls, addsNoFunction) {
		return judge.Unmet("an ADD_FUNCTION has no function")
	}
	races := slices.ContainsFunc(script.Calls, func(call *protocol.LibraryScript_Call) bool {
		return call.Method == protocol.LibraryScript_Call_ADD_CONCURRENTLY
	})
	o := checkLibraryScript(ctx, s, script)
	for try := 1; races && try < triesForARace && o.Status == property.Passed; try++ {
		o = checkLibraryScript(ctx, s, script)
	}
	return o
}

func addsNoFunction(call *protocol.LibraryScript_Call) bool {
	return call.Method == protocol.LibraryScript_Call_ADD_FUNCTION &&
		(len(call.Libraries) == 0 || len(call.Libraries[0].GetFunction()) == 0)
}

func checkLibraryScript(ctx context.Context, s *property.Subject, script *protocol.LibraryScript) property.Outcome {
	// Both libraries are read after every call, so that a fault shows where it is.
	watched := &protocol.LibraryScript{Registered: script.Registered}
	contentOf := map[bool]*protocol.LibraryScript_Call{false: {}, true: {OnSecond: true}}
	for _, call := range script.Calls {
		watched.Calls = append(watched.Calls, call, contentOf[call.OnSecond], contentOf[!call.OnSecond])
	}
	log, err := property.Ask(ctx, s, spec.Libraries,
		func(ctx context.Context, d spec.LibraryDriver) (*protocol.CallLog, error) {
			return d.DriveLibraries(ctx, watched)
		})
	if o := checkLog(log, len(watched.Calls), err); o.Status != property.Passed {
		return o
	}
	libraries := map[bool]model.Library{false: model.NewLibrary(script), true: model.NewLibrary(script)}
	for i, call := range script.Calls {
		answer, content, otherContent, other := log.Entries[3*i], log.Entries[3*i+1], log.Entries[3*i+2], libraries[!call.OnSecond]
		effects := libraries[call.OnSecond].Perform(call, other)
		want := effects[0].Entry
		if effects = slices.DeleteFunc(effects,
			func(e model.Effect) bool { return !sameEntry(e.Entry, answer) }); len(effects) == 0 {
			return wrongEntry(i, call.Method, "gives a wrong answer", want, answer)
		}
		at := slices.IndexFunc(effects, func(e model.Effect) bool { return sameEntry(e.Library.Content(), content) })
		switch {
		case at < 0 && isRefused(answer):
			return wrongEntry(i, call.Method, "is refused but changes the library", effects[0].Library.Content(),
				content)
		case at < 0:
			return wrongEntry(i, call.Method, "leaves a wrong content", effects[0].Library.Content(), content)
		case !sameEntry(other.Content(), otherContent):
			return wrongEntry(i, call.Method, "changes the other library", other.Content(), otherContent)
		}
		libraries[call.OnSecond] = effects[at].Library
	}
	return property.Outcome{}
}

// isRefused reports whether a call gave an error, or one of several concurrent calls did.
func isRefused(answer *model.Entry) bool {
	return answer.GetCode() != "" ||
		slices.ContainsFunc(answer.GetCodes(), func(code string) bool { return code != "" })
}

func checkLog(log *protocol.CallLog, calls int, err error) property.Outcome {
	if err != nil {
		return property.FailedWith("the script", err)
	}
	if len(log.GetEntries()) != calls {
		return property.Wrongf("the log miscounts", "the log has %d entries for %d calls", len(log.GetEntries()), calls)
	}
	return property.Outcome{}
}

func sameEntry(want, got *model.Entry) bool {
	if want.Code != "" || got.GetCode() != "" {
		return want.Code == got.GetCode()
	}
	return bytes.Equal(want.Text, got.GetText()) && slices.Equal(want.Numbers, got.GetNumbers()) &&
		slices.Equal(want.Codes, got.GetCodes()) &&
		slices.EqualFunc(want.Tensors, got.GetTensors(), sameTensor) &&
		model.SameLibrary(want.Library, got.GetLibrary())
}

func sameTensor(a, b *pb.TensorProto) bool {
	x, errX := spec.TensorFromProto(a)
	y, errY := spec.TensorFromProto(b)
	return errX == nil && errY == nil && x.Equal(y)
}

// siblings gives the method on which another is built.
var siblings = map[fmt.Stringer]fmt.Stringer{
	protocol.LibraryScript_Call_ADD_LIBRARY:      protocol.LibraryScript_Call_ADD_FUNCTION,
	protocol.LibraryScript_Call_ADD_OTHER:        protocol.LibraryScript_Call_ADD_FUNCTION,
	protocol.LibraryScript_Call_ADD_CONCURRENTLY: protocol.LibraryScript_Call_ADD_FUNCTION,
	protocol.LibraryScript_Call_GET_BOOL_ATTR:    protocol.LibraryScript_Call_GET_STRING_ATTR,
}

func wrongEntry(call int, method fmt.Stringer, how fail.Symptom, want, got *model.Entry) property.Outcome {
	o := property.Wrongf(how, "call %d, %v, %s", call+1, method, how).In(method.String())
	o.Site = cmp.Or(siblings[method], method).String()
	o.Detail = judge.DiffWanted(want, got)
	return o
}
