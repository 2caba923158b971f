package runtimemodel

import (
	"github.com/tfconform/conform/internal/families/funcruntime"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// AnswerRace returns the trace of a race's script: no ticket is given twice, and no update is lost.
func AnswerRace(race funcruntime.Race, script *protocol.RuntimeScript) *protocol.RuntimeTrace {
	trace := &protocol.RuntimeTrace{}
	for i, c := range script.Calls {
		r := &result{Handle: uint64(c.GetInstantiate().GetLabel())}
		switch {
		case c.GetRace() != nil:
			for ticket := range race.Threads * race.Rounds {
				r.Rounds = append(r.Rounds, &result{Callbacks: 1, Values: scalar(int64(ticket))})
			}
		case i == len(script.Calls)-1:
			r.Callbacks, r.Values = 1, []*pb.TensorProto{spec.Vector(rowSums(race)...).Proto()}
		case c.GetRun() != nil:
			r.Callbacks, r.Values = 1, c.GetRun().Args
		}
		trace.Results = append(trace.Results, r)
	}
	return trace
}

// rowSums plays the rounds one after another. All elements of a row are equal.
func rowSums(race funcruntime.Race) []int64 {
	rows := make([]int64, race.Threads*race.Rounds)
	for ticket := range rows {
		for _, u := range race.Updates {
			for row := range rows {
				if row == ticket || u.Reach == funcruntime.WholeTable {
					rows[row] = updated(rows[row], u)
				}
			}
		}
	}
	for row := range rows {
		rows[row] *= int64(race.Width)
	}
	return rows
}

func updated(element int64, u funcruntime.Update) int64 {
	switch u.Combine {
	case funcruntime.Adding:
		return element + u.Amount
	case funcruntime.Subtracting:
		return element - u.Amount
	case funcruntime.Raising:
		return max(element, u.Amount)
	case funcruntime.Lowering:
		return min(element, u.Amount)
	}
	return u.Amount
}
