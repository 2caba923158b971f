package judge

import (
	"fmt"
	"strings"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
)

// isWantedError reports whether err is the implementation's own, and has the code that the case asks for.
func isWantedError(c *corpus.Case, err error) bool {
	return c.Error != spec.OK && c.Error == spec.CodeOf(err) && IsAnswer(err)
}

// Compare holds what an activity gave against the case's answer, if it has one.
func Compare(activity string, c *corpus.Case, got []spec.Tensor, err error) property.Outcome {
	switch {
	case isWantedError(c, err):
		return property.Outcome{Words: err.Error()}
	case err != nil:
		o := property.FailedWith(activity, err)
		if o.Kind == fail.Error && c.Error != spec.OK {
			o.IsMiscoded, o.Summary = true, o.Summary+fmt.Sprintf(" (want %v)", c.Error)
		}
		return o
	case c.Error != spec.OK:
		return property.Wrongf(fail.MissesError, "%s gives %v, want the error %v", activity, got, c.Error).In(activity)
	case len(got) != len(c.Fetches):
		return property.Wrongf("miscounts", "%s gives %d tensors for %d fetches", activity, len(got), len(c.Fetches)).
			In(activity)
	}
	for i, want := range c.Want {
		difference := c.Difference(i, got[i])
		if difference == nil {
			continue
		}
		symptom := fail.WrongValue
		if want.IsDead() {
			symptom = fail.WronglyLive
		} else if got[i].IsDead() {
			symptom = fail.WronglyDead
		}
		o := property.Wrongf(symptom, "%s gives %s = %v", activity, c.Fetches[i], difference).In(activity + " gives")
		o.At, o.Got, o.Detail = c.Fetches[i], got, diffOutputs(c, got)
		return o
	}
	return property.Outcome{}
}

func diffOutputs(c *corpus.Case, got []spec.Tensor) string {
	lines := []string{"(-want +got)\n"}
	for i, name := range c.Fetches {
		if difference := c.Difference(i, got[i]); difference != nil {
			lines = append(lines, difference.Diff(name))
		} else {
			lines = append(lines, fmt.Sprintf("  %s = %v\n", name, c.Want[i]))
		}
	}
	return strings.Join(lines, "")
}

// DiffMessages compares text, because the order of nodes and the sign of zero matter.
func DiffMessages(a, b proto.Message) string {
	lines := func(m proto.Message) []string {
		text, _ := load.Format(m) // as much as can be shown
		return strings.Split(strings.ReplaceAll(strings.TrimSpace(string(text)), `"`, "'"), "\n")
	}
	if diff := cmp.Diff(lines(a), lines(b)); diff != "" {
		return "(-a +b)\n" + diff
	}
	return ""
}

// DiffWanted shows how a message differs from the one that is wanted.
func DiffWanted(want, got proto.Message) string {
	return strings.Replace(DiffMessages(want, got), "(-a +b)", "(-want +got)", 1)
}
