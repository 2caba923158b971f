package oracles

// What a subject is sent, given what it declares.

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/declared"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// undeclaredError says why a case was not sent.
type undeclaredError struct{ subject, what string }

func (e undeclaredError) Error() string { return e.subject + " does not declare " + e.what }
func (undeclaredError) Unwrap() error   { return spec.ErrUnsupported }

// IsUndeclared reports whether the case lies outside what the subject declares, and
// so was never sent.
func (o Outcome) IsUndeclared() bool { return o.Err != nil && errors.As(o.Err, &undeclaredError{}) }

// admits returns an ErrUnsupported if a case has what s has not declared.
func (s *Subject) admits(c *corpus.Case) error {
	if err := s.takes(c.Graph); err != nil {
		return err
	}
	if err := s.takesValues(c); err != nil || len(s.Lacks) == 0 {
		return err
	}
	lacks := func(name string) bool { return !s.Takes(name) }
	names := slices.DeleteFunc(FeaturesOf(c).Names(), s.Takes)
	if len(names) == 0 {
		names = detailsOf(c, lacks)
	}
	if len(names) > 0 {
		return undeclaredError{s.Name, "the feature " + names[0]}
	}
	return nil
}

// takes is the part of admits that concerns the graph's ops and dtypes.
func (s *Subject) takes(g *pb.GraphDef) error {
	if !s.IsPartial() {
		return nil
	}
	bound := boundDTypes(g)
	for n := range everyNode(g) {
		op := declaredOp(n)
		if !s.TakesOps(op) {
			return undeclaredError{s.Name, "op " + op}
		}
		if use, isMissing := declared.Missing(s.Description, n.GetOp(), n.GetAttr(), bound); isMissing {
			return undeclaredError{s.Name, use.String()}
		}
	}
	return nil
}

// takesValues is the part of admits that concerns the feeds and the answer.
func (s *Subject) takesValues(c *corpus.Case) error {
	if len(s.DTypes) == 0 {
		return nil
	}
	_, feeds := c.SortedFeeds()
	for _, value := range slices.Concat(feeds, c.Want) {
		if !value.IsDead() && !declared.Takes(s.Description, value.DType()) {
			return undeclaredError{s.Name, "dtype " + spec.DTypeName(value.DType())}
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
	for n := range everyNode(g) {
		add(n.GetAttr(), isDirectCall(n))
	}
	for _, f := range g.GetLibrary().GetFunction() {
		for _, def := range f.GetSignature().GetAttr() {
			dtypes = append(dtypes, declared.DTypesIn(def.GetDefaultValue())...)
		}
	}
	slices.Sort(dtypes)
	return slices.Compact(dtypes)
}

// refused judges an implementation that declines a valid case. One that lists no
// ops has made no promise about this case.
func (s *Subject) refused(activity string, c *corpus.Case, o Outcome) Outcome {
	if !s.listsOps || c.Error != spec.OK {
		return o
	}
	return refusalFails(activity, o)
}

// CheckOps returns an error for each declared op that is unknown, and so is never tested.
func CheckOps(d spec.Description) (err error) {
	for _, op := range slices.Concat(d.Ops, d.Lowers, d.Differentiates, d.TapeOps) {
		if op != spec.DirectCall && ops.Lookup(op) == nil {
			err = errors.Join(err, fmt.Errorf("%s declares %q, which is not an op of TensorFlow", d.Name, op))
		}
	}
	return err
}

// CheckLacks returns an error for the first entry of d.Lacks that means nothing.
func CheckLacks(d spec.Description) error {
	for _, name := range d.Lacks {
		if _, isUse := declared.Parse(name); !isUse && !slices.Contains(allFeatureNames(), name) {
			return fmt.Errorf(
				`%s declares that it lacks %q, which is neither like "Sub:float64" nor a feature; those are %s`,
				d.Name, name, strings.Join(allFeatureNames(), ", "))
		}
	}
	return nil
}
