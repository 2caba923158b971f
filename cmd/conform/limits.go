package main

import (
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/spec/limits"
)

// A limitFlag sets a limit of the process as soon as it is parsed.
type limitFlag struct{ *limits.Limit }

func (f limitFlag) String() string { return strconv.Itoa(f.Get()) }
func (limitFlag) Type() string     { return "int" }

func (f limitFlag) Set(text string) error {
	most, _ := strconv.Atoi(text) // what is no number is out of range too
	return f.Limit.Set(most)
}

// addLimitsTo gives every command the flags. restore undoes what they have set.
func addLimitsTo(root *cobra.Command) (restore func()) {
	before := make([]int, len(limits.All))
	for i, limit := range limits.All {
		before[i] = limit.Get()
		root.PersistentFlags().Var(limitFlag{limit}, limit.Name, "the most "+limit.What)
	}
	return func() {
		for i, limit := range limits.All {
			_ = limit.Set(before[i]) // it was in range
		}
	}
}
