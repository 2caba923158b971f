package op

import (
	"iter"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/core/optable"
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/internal/families/steering"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A Sample is a call of one stateless op. It may be invalid.
type Sample struct{ Call }

// Smaller lists simpler calls. An index of int32, and a tensor that is not empty,
// count as simpler, so that a finding has neither unless it needs it.
func (p Sample) Smaller() iter.Seq[Sample] {
	simpler, args := p.smaller(), ops.Lookup(p.Op).Def.InputArg
	for _, dtype := range []spec.DType{spec.Int64, spec.Int16} {
		isUsed := slices.ContainsFunc(p.Inputs, func(in Input) bool { return in.isIndex && in.DType == dtype })
		isRequired := slices.ContainsFunc(args, func(arg *pb.OpDef_ArgDef) bool { return arg.Type == dtype })
		if isUsed && !isRequired {
			simpler = slices.Insert(simpler, 0, NewCall(p.Op, p.Attrs, lists.Map(p.Inputs, func(in Input) Input {
				if in.isIndex && in.DType == dtype {
					in.DType = spec.Int32
				}
				return in
			})...))
		}
	}
	if slices.ContainsFunc(p.Inputs, func(in Input) bool { return !in.isIndex && len(in.codes) == 0 }) {
		simpler = append(simpler, Call{p.Op, lists.Map(p.Inputs, func(in Input) Input {
			if in.isIndex {
				return in
			}
			return in.reshaped(lists.Map(in.shape, func(size int) int { return max(size, 1) }))
		}), p.Attrs})
	}
	return slices.Values(lists.Map(simpler, func(c Call) Sample { return Sample{c} }))
}

// rowsOf makes rows for ops, separated by spaces, that the table lacks.
func rowsOf(names string, inputs func(*drawer) []Input, dtypes ...spec.DType) []operationRow {
	return lists.Map(strings.Fields(names), func(name string) operationRow {
		return operationRow{optable.Row{Name: name, DTypes: dtypes}, inputs}
	})
}

// smoothRows has a row for each op that has a gradient.
func smoothRows() (rows []operationRow) {
	for _, row := range operationRows() {
		if !row.HasGradient() {
			continue
		}
		row.DTypes = slices.DeleteFunc(slices.Clone(row.DTypes), func(t spec.DType) bool { return spec.Epsilon(t) == 0 })
		if row.Name == "Cast" {
			row.inputs = (*drawer).castToFloat
		}
		if row.Has(optable.NeedsPositive) {
			row.inputs = positive(row.inputs)
		}
		if row.MayBendAtZero() {
			row.inputs = nonZero(row.inputs)
		}
		rows = append(rows, row)
	}
	return append(rows, rowsOf("Identity", (*drawer).one, optable.Floats...)...)
}

func (d *drawer) castToFloat() []Input {
	d.set("DstT", pb.TypeAttr(d.dtypeAmong(optable.Floats...)))
	return d.one()
}

// SmoothNames lists the ops that Smooth and TapedSmooth draw, if they are declared.
func SmoothNames() []string {
	return lists.Map(smoothRows(), func(row operationRow) string { return row.Name })
}

// recoded changes each float that draw gives.
func recoded(draw func(*drawer) []Input, change func(code int) int) func(*drawer) []Input {
	return func(d *drawer) []Input {
		return lists.Map(draw(d), func(in Input) Input {
			if slices.Contains(optable.Floats, in.DType) {
				in.codes = lists.Map(in.codes, change)
			}
			return in
		})
	}
}

func positive(draw func(*drawer) []Input) func(*drawer) []Input {
	return recoded(draw, func(code int) int { return max(code, 1-code) })
}

// nonZero keeps away from the kink or pole that many an op has.
func nonZero(draw func(*drawer) []Input) func(*drawer) []Input {
	return recoded(draw, func(code int) int {
		if code == 0 {
			return 9
		}
		return code
	})
}

// samples draws from the rows whose op is taken, or from all if none is.
func samples(settings steering.Settings, rows []operationRow, isTaken func(op string) bool) *rapid.Generator[Sample] {
	if taken := slices.DeleteFunc(slices.Clone(rows), func(row operationRow) bool { return !isTaken(row.Name) }); len(taken) > 0 {
		rows = taken
	}
	return rapid.Custom(func(t *rapid.T) Sample {
		d := &drawer{Dice: dice.New(t), subject: settings.Subject, needsGradient: true}
		row := dice.Pick(d.Dice, rows...)
		d.dtype, d.index = d.dtypeAmong(row.DTypes...), d.dtypeAmong(spec.Int32, spec.Int32, spec.Int32, spec.Int64)
		return Sample{d.call(row.Name, row.inputs(d)...)}
	})
}

// Smooth generates calls of the ops whose gradients the subject declares.
func Smooth(settings steering.Settings) *rapid.Generator[Sample] {
	rows := smoothRows()
	// A reduction has far more forms than most ops: any axes, from either end, kept or not.
	reductions := slices.DeleteFunc(slices.Clone(rows), func(row operationRow) bool { return row.Family != optable.Reduction })
	return samples(settings, append(rows, slices.Repeat(reductions, 4)...), func(op string) bool { return settings.Differentiates(op) })
}

// Any generates calls of ops with gradients and without.
func Any(settings steering.Settings) *rapid.Generator[Sample] {
	flat := slices.DeleteFunc(operationRows(), operationRow.HasGradient)
	// The reference's registry has all of those, and lacks these.
	unusual := rowsOf("PreventGradient Rint Atan", (*drawer).one, optable.Floats...)
	return samples(settings, slices.Concat(smoothRows(), flat, unusual, unusual), func(op string) bool { return settings.Subject.TakesOps(op) })
}
