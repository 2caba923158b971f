package library

import (
	"slices"

	"github.com/tfconform/conform/oracles/internal/model"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// FrameAnswers returns what each call must give, and nil where anything is allowed.
func FrameAnswers(script *protocol.FrameScript) []*protocol.CallLog_Entry {
	return model.FrameLog(script)
}

// An Answer is what a call gives, and what both libraries hold after it.
type Answer struct {
	Entry    *protocol.CallLog_Entry
	Contents [2]*pb.FunctionDefLibrary
}

// Answers returns an answer for each call, or false if one has several.
func Answers(script *protocol.LibraryScript) (answers []Answer, isDecided bool) {
	libraries := map[bool]model.Library{false: model.NewLibrary(script), true: model.NewLibrary(script)}
	for _, call := range script.Calls {
		effects := libraries[call.OnSecond].Perform(call, libraries[!call.OnSecond])
		if slices.ContainsFunc(effects, func(e model.Effect) bool {
			return !sameEntry(e.Entry, effects[0].Entry) ||
				!sameEntry(e.Library.Content(), effects[0].Library.Content())
		}) {
			return nil, false
		}
		libraries[call.OnSecond] = effects[0].Library
		contents := [2]*pb.FunctionDefLibrary{libraries[false].Content().Library, libraries[true].Content().Library}
		answers = append(answers, Answer{effects[0].Entry, contents})
	}
	return answers, true
}
