package judge

import (
	"slices"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/declared"
	"github.com/tfconform/conform/internal/core/subgraph"
	"github.com/tfconform/conform/oracles/internal/feature"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Admits returns an ErrUnsupported if a case has what s has not declared.
func Admits(s *property.Subject, c *corpus.Case) error {
	if err := Takes(s, c.Graph); err != nil {
		return err
	}
	if err := takesValues(s, c); err != nil || len(s.Lacks) == 0 {
		return err
	}
	for name := range feature.Lacked(s.Description, c) {
		return s.Undeclared("the feature " + name)
	}
	return nil
}

// Takes is the part of admits that concerns the graph's ops and dtypes.
func Takes(s *property.Subject, g *pb.GraphDef) error {
	if !s.IsPartial() {
		return nil
	}
	bound := boundDTypes(g)
	for n := range subgraph.EveryNode(g) {
		op := declared.Op(n)
		if !s.TakesOps(op) {
			return s.Undeclared("op " + op)
		}
		if use, isMissing := declared.Missing(s.Description, n.GetOp(), n.GetAttr(), bound); isMissing {
			return s.Undeclared(use.String())
		}
	}
	return nil
}

// takesValues is the part of admits that concerns the feeds and the answer.
func takesValues(s *property.Subject, c *corpus.Case) error {
	if len(s.DTypes) == 0 {
		return nil
	}
	_, feeds := c.SortedFeeds()
	for _, value := range slices.Concat(feeds, c.Want) {
		if !value.IsDead() && !declared.Takes(s.Description, value.DType()) {
			return s.Undeclared("dtype " + spec.DTypeName(value.DType()))
		}
	}
	return nil
}

// boundDTypes returns the dtypes that a graph gives to the attrs of its functions.
func boundDTypes(g *pb.GraphDef) (dtypes []spec.DType) {
	var add func(attrs pb.Attrs, areBound bool)
	add = func(attrs pb.Attrs, areBound bool) {
		for _, value := range attrs {
			if areBound {
				dtypes = append(dtypes, declared.DTypesIn(value)...)
			}
			for f := range value.Funcs() {
				add(f.GetAttr(), true)
			}
		}
	}
	for n := range subgraph.EveryNode(g) {
		add(n.GetAttr(), subgraph.IsDirectCall(n))
	}
	for _, f := range g.GetLibrary().GetFunction() {
		for _, def := range f.GetSignature().GetAttr() {
			dtypes = append(dtypes, declared.DTypesIn(def.GetDefaultValue())...)
		}
	}
	slices.Sort(dtypes)
	return slices.Compact(dtypes)
}

// Refused judges an implementation that declines a valid case. One that lists no
// ops has made no promise about this case.
func Refused(s *property.Subject, activity string, c *corpus.Case, o property.Outcome) property.Outcome {
	if !s.ListsOps || c.Error != spec.OK {
		return o
	}
	return RefusalFails(activity, o)
}
