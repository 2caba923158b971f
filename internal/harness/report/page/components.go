package page

import (
	"slices"

	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

type component struct {
	report.Component
	Properties []property
	Clauses    []clause // those that its properties check
}

type property struct {
	*runner.Result
	Claim   string
	Clauses []string
}

type clause struct {
	spec.Clause
	Verdict runner.Verdict
}

// partial is the verdict on a clause that holds as far as it was checked, while a
// property of it was not.
const partial runner.Verdict = "partial"

// propertyOf has no claim or clauses for a property that this version does not know.
func propertyOf(result *runner.Result) property {
	if p := oracles.Lookup(result.ID); p != nil {
		return property{result, p.Claim, p.Clauses}
	}
	return property{Result: result}
}

func clausesOf(properties ...property) []spec.Clause {
	return slices.DeleteFunc(slices.Clone(spec.Clauses), func(c spec.Clause) bool {
		return !slices.ContainsFunc(properties, func(p property) bool { return slices.Contains(p.Clauses, c.ID) })
	})
}

func componentsOf(r *report.Report) (components []component) {
	for _, each := range r.Components() {
		c := component{Component: each}
		for _, result := range each.Results {
			c.Properties = append(c.Properties, propertyOf(result))
		}
		for _, cited := range clausesOf(c.Properties...) {
			c.Clauses = append(c.Clauses, clause{cited, verdictOn(cited, r)})
		}
		components = append(components, c)
	}
	return components
}

func verdictOn(c spec.Clause, r *report.Report) runner.Verdict {
	verdict, hasGap := runner.Unsupported, false
	for _, p := range oracles.All {
		if !slices.Contains(p.Clauses, c.ID) {
			continue
		}
		if result := r.Result(p.ID); result == nil || result.Verdict == runner.Unsupported {
			hasGap = true
		} else {
			verdict = runner.Worse(verdict, result.Verdict)
		}
	}
	if verdict == runner.Pass && hasGap {
		return partial
	}
	return verdict
}
