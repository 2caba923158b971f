package program

import (
	"iter"
	"slices"

	"github.com/tfconform/conform/internal/families/internal/lists"
	"github.com/tfconform/conform/spec"
)

// Smaller lists programs that are one edit simpler than p, the boldest first.
func (p Program) Smaller() iter.Seq[Program] {
	return func(yield func(Program) bool) {
		edited := func(edit func(*Program)) bool {
			q := p
			edit(&q)
			return yield(q)
		}
		withBlock := func(b Block) bool { return edited(func(q *Program) { q.Block = b }) }
		if len(p.Results) > 1 || len(p.Results) == 1 && len(p.Effects) > 0 {
			for i := range p.Results {
				b := p.Block
				b.Results = lists.Without(b.Results, i)
				if !withBlock(b) {
					return
				}
			}
		}
		if p.isTraced && !edited(func(q *Program) { q.isTraced = false }) {
			return
		}
		if p.secrecy != noSecrecy && !edited(func(q *Program) { q.secrecy = noSecrecy }) {
			return
		}
		if !p.eachSmaller(withBlock) {
			return
		}
		for i, param := range p.Params {
			if !edited(func(q *Program) { q.Params, q.Feeds = lists.Without(p.Params, i), lists.Without(p.Feeds, i) }) {
				return
			}
			plain := ones(param.Type)
			if !plain.Equal(p.Feeds[i]) && !edited(func(q *Program) { q.Feeds = lists.With(p.Feeds, i, plain) }) {
				return
			}
		}
	}
}

// eachSmaller yields simpler blocks with the same parameters and result types,
// until yield returns false. It reports whether it got to the end.
func (b Block) eachSmaller(yield func(Block) bool) bool {
	withSteps := func(steps []Step) bool {
		edited := b
		edited.Steps = steps
		return yield(edited)
	}
	if needed := b.neededSteps(); len(needed) < len(b.Steps)-1 && !withSteps(needed) {
		return false
	}
	for i := range slices.Backward(b.Steps) {
		if !withSteps(lists.Without(b.Steps, i)) {
			return false
		}
	}
	for i, s := range b.Steps {
		for inner := range s.Blocks {
			if !yield(b.hoist(i, inner)) {
				return false
			}
		}
	}
	for i := range b.Effects {
		edited := b
		if edited.Effects = lists.Without(b.Effects, i); !yield(edited) {
			return false
		}
	}
	for i, s := range b.Steps {
		if !s.eachSmaller(func(s Step) bool { return withSteps(lists.With(b.Steps, i, s)) }) {
			return false
		}
	}
	return true
}

// neededSteps returns the steps that a result or effect names, directly or not.
func (b Block) neededSteps() []Step {
	wanted := slices.Concat(b.Effects, lists.Map(b.Results, func(o Operand) Label { return o.Label }))
	var needed []Step
	for _, s := range slices.Backward(b.Steps) {
		if slices.Contains(wanted, s.Label) || slices.ContainsFunc(s.Outs, func(v Value) bool { return slices.Contains(wanted, v.Label) }) {
			needed = append(needed, s)
			wanted = slices.Concat(wanted, s.After, lists.Map(s.Args, func(o Operand) Label { return o.Label }))
		}
	}
	slices.Reverse(needed)
	return needed
}

// hoist replaces step i by the steps of one of its blocks.
func (b Block) hoist(i, which int) Block {
	s := b.Steps[i]
	inner, args := s.Blocks[which], s.Args[s.BlockArgs():]
	renamed := map[Label]Operand{}
	for k, param := range inner.Params {
		renamed[param.Label] = args[k]
	}
	inner = inner.substitute(renamed)
	results := inner.Results
	if s.Op == While {
		if results = slices.Concat(args[:min(s.counters(), len(args))], results); which == 0 {
			results = args
		}
	}
	clear(renamed)
	for k, out := range s.Outs {
		renamed[out.Label] = results[k]
	}
	b = b.substitute(renamed)
	b.Steps, b.Effects = slices.Concat(b.Steps[:i], inner.Steps, b.Steps[i+1:]), slices.Concat(b.Effects, inner.Effects)
	return b
}

func (b Block) substitute(renamed map[Label]Operand) Block {
	replace := func(o Operand) Operand {
		if replacement, ok := renamed[o.Label]; ok {
			return replacement
		}
		return o
	}
	b.Results = lists.Map(b.Results, replace)
	b.Steps = lists.Map(b.Steps, func(s Step) Step {
		s.Args = lists.Map(s.Args, replace)
		return s
	})
	return b
}

func (s Step) eachSmaller(yield func(Step) bool) bool {
	var edits []Step
	edit := func(change func(e *Step)) {
		edits = append(edits, s)
		change(&edits[len(edits)-1])
	}
	for i := range s.After {
		edit(func(e *Step) { e.After = lists.Without(s.After, i) })
	}
	for _, plainer := range []struct {
		applies bool
		change  func(*Step)
	}{
		{s.Generic, func(e *Step) { e.Generic = false }},
		{s.noInline, func(e *Step) { e.noInline = false }},
		{s.relay != "" && s.usesVariable(), func(e *Step) { e.relay = "" }},
		{s.isHeldByData, func(e *Step) { e.isHeldByData = false }},
		{s.padded, func(e *Step) { e.padded = false }},
		{s.Truth != 0, func(e *Step) { e.Truth = 0 }},
		{s.quirk != noQuirk, func(e *Step) { e.quirk = noQuirk }},
		{s.Form != statelessForm, func(e *Step) { e.Form = statelessForm }},
		{s.plainOp() != "", func(e *Step) { e.Op = s.plainOp() }},
		{len(s.Blocks)+len(s.Outs) == 0 && len(s.Args) > 0, func(e *Step) {
			e.Op, e.Args, e.Attrs, e.relay = "NoOp", nil, nil, ""
		}},
	} {
		if plainer.applies {
			edit(plainer.change)
		}
	}
	switch s.Op {
	case If, Case, Call:
		for _, plain := range s.plainSelectors() {
			edit(func(e *Step) { e.Args = lists.With(s.Args, 0, Constant(plain)) })
		}
		for i := range s.Outs {
			if len(s.Outs) > 1 || !s.IsWired() {
				edit(func(e *Step) { e.dropResult(i, s.Blocks, i) })
			}
		}
		for i := s.BlockArgs(); i < len(s.Args); i++ {
			edit(func(e *Step) { e.dropArgument(i) })
		}
		for i := 0; s.Op == Case && len(s.Blocks) > 1 && i < len(s.Blocks); i++ {
			edit(func(e *Step) { e.Blocks = lists.Without(s.Blocks, i) })
		}
	case While:
		for i := s.counters(); i < len(s.Args) && len(s.Args) > 1; i++ {
			edit(func(e *Step) {
				e.dropResult(i, s.Blocks[1:], i-s.counters())
				e.dropArgument(i)
			})
		}
		if len(s.Blocks[0].Results) > 0 && !s.OwnsHeader {
			edit(func(e *Step) { e.Blocks = lists.With(s.Blocks, 0, Block{Params: s.Blocks[0].Params}) })
		}
	case "AddN":
		for _, rest := range shortened(s.Args) {
			edit(func(e *Step) { e.Args = rest })
		}
	case "Merge", "IdentityN":
		for i := 0; len(s.Args) > 1 && i < len(s.Args); i++ {
			edit(func(e *Step) {
				if e.Args = lists.Without(s.Args, i); s.Op == "IdentityN" {
					e.Outs = lists.Without(s.Outs, i)
				}
			})
		}
	case "_SwitchN":
		for i := 0; len(s.Outs) > 1 && i < len(s.Outs); i++ {
			edit(func(e *Step) { e.Outs = lists.Without(s.Outs, i) })
		}
	}
	for _, e := range edits {
		if !yield(e) {
			return false
		}
	}
	for i, b := range s.Blocks {
		if !b.eachSmaller(func(b Block) bool {
			e := s
			e.Blocks = lists.With(s.Blocks, i, b)
			return yield(e)
		}) {
			return false
		}
	}
	return true
}

// shortened lists the operands without one of them or, if they are many, without an eighth or the last.
func shortened(args []Operand) (shorter [][]Operand) {
	const parts = 8
	width := (len(args) + parts - 1) / parts
	for first := 0; first < len(args) && len(args) > 1; first += width {
		shorter = append(shorter, slices.Concat(args[:first], args[min(first+width, len(args)):]))
	}
	if width > 1 {
		shorter = append(shorter, args[:len(args)-1])
	}
	return shorter
}

// plainOps gives the op that stands in for others of its type, so that a reduced
// case keeps an unusual op only if it must.
var plainOps = map[string]string{
	"AddV2": "Sub", "Mul": "Sub", "Maximum": "Sub", "Minimum": "Sub", "SquaredDifference": "Sub",
	"FloorDiv": "Sub", "FloorMod": "Sub", "Div": "Sub", "Mod": "Sub", "RealDiv": "Sub",
	"Abs": "Neg", "Square": "Neg", "Relu": "Neg", "Sign": "Neg", "ZerosLike": "Neg", "OnesLike": "Neg",
	"LessEqual": "Less", "Greater": "Less", "GreaterEqual": "Less", "Equal": "Less", "NotEqual": "Less",
}

func (s Step) plainOp() string {
	if s.Op == "LogicalOr" {
		return "LogicalAnd"
	}
	if len(s.Args) == 0 || s.Args[0].Type.DType == spec.Bool {
		return ""
	}
	return plainOps[s.Op]
}

// plainSelectors returns the constants to try in the place of an unusual predicate or index.
func (s Step) plainSelectors() (plain []spec.Tensor) {
	switch {
	case s.Op == If && s.Args[0].Type != newType(spec.Bool):
		return []spec.Tensor{spec.Scalar(true), spec.Scalar(false)}
	case s.Op == Case:
		for i := range s.Blocks {
			plain = append(plain, spec.Scalar(int32(i)))
		}
		if s.Args[0].Label == 0 && slices.ContainsFunc(plain, s.Args[0].Literal().Equal) {
			return nil
		}
	}
	return plain
}

// dropResult removes an output, and the result of the last blocks that gives it.
func (s *Step) dropResult(out int, last []Block, result int) {
	s.Outs = lists.Without(s.Outs, out)
	s.Blocks = slices.Concat(s.Blocks[:len(s.Blocks)-len(last)], lists.Map(last, func(b Block) Block {
		b.Results = lists.Without(b.Results, result)
		return b
	}))
}

func (s *Step) dropArgument(i int) {
	s.Args = lists.Without(s.Args, i)
	s.Blocks = lists.Map(s.Blocks, func(b Block) Block {
		b.Params = lists.Without(b.Params, i-s.BlockArgs())
		return b
	})
}
