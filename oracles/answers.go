package oracles

// The model's answers that a case does not hold, for programs that repeat a check
// without the harness.

import (
	"maps"
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/oracles/internal/runtimemodel"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// AnyFailure is the code, in the trace that a runtime must give, of a call that
// may fail as it likes.
const AnyFailure = runtimemodel.AnyFailure

// AllowedCodes lists the codes that any other code in such a trace stands for.
func AllowedCodes(wanted string) []string { return runtimemodel.AllowedCodes(wanted) }

// FrameAnswers returns what each call must give, and nil where anything is allowed.
func FrameAnswers(script *protocol.FrameScript) []*protocol.CallLog_Entry {
	return model.FrameLog(script)
}

// A LibraryAnswer is what a call gives, and what both libraries hold after it.
type LibraryAnswer struct {
	Entry    *protocol.CallLog_Entry
	Contents [2]*pb.FunctionDefLibrary
}

// LibraryAnswers returns an answer for each call, or false if one has several.
func LibraryAnswers(script *protocol.LibraryScript) (answers []LibraryAnswer, isDecided bool) {
	libraries := map[bool]model.Library{false: model.NewLibrary(script), true: model.NewLibrary(script)}
	for _, call := range script.Calls {
		effects := libraries[call.OnSecond].Perform(call, libraries[!call.OnSecond])
		if slices.ContainsFunc(effects, func(e model.Effect) bool {
			return !sameEntry(e.Entry, effects[0].Entry) || !sameEntry(e.Library.Content(), effects[0].Library.Content())
		}) {
			return nil, false
		}
		libraries[call.OnSecond] = effects[0].Library
		contents := [2]*pb.FunctionDefLibrary{libraries[false].Content().Library, libraries[true].Content().Library}
		answers = append(answers, LibraryAnswer{effects[0].Entry, contents})
	}
	return answers, true
}

// Witness returns feeds under which the named node gets a live and a dead input,
// or the case's own if the model finds none.
func Witness(c *corpus.Case, name string) map[string]spec.Tensor {
	g, err := model.NewGraph(c.Graph)
	if err != nil || len(c.Feeds) > mostFeedsTried {
		return c.Feeds
	}
	for feeds := range valuations(c.Run) {
		trace, err := g.Run(feeds, nil, g.NodeNames(), model.Options{MostFirings: flowFirings})
		if err == nil && trace.IsDecided() && slices.Contains(trace.Mismatched, name) {
			return maps.Clone(feeds)
		}
	}
	return c.Feeds
}
