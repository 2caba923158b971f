package program

// While it is drawn, a block may read values from outside. They then become its arguments, as in a front end.

import (
	"slices"

	"github.com/tfconform/conform/internal/families/internal/lists"
)

// freeValues lists what some blocks read and do not have.
func (d *drawer) freeValues(blocks ...Block) (free []Value) {
	for _, b := range blocks {
		isBound := map[Label]bool{0: true}
		bind := func(values []Value) {
			for _, v := range values {
				isBound[v.Label] = true
			}
		}
		read := func(operands []Operand) {
			for _, o := range operands {
				if v := (Value{o.Label, d.types[o.Label]}); !isBound[o.Label] && !slices.Contains(free, v) {
					free = append(free, v)
				}
			}
		}
		bind(b.Params)
		for _, s := range b.Steps {
			read(s.Args)
			bind(s.Outs)
		}
		read(b.Results)
	}
	return free
}

// capture passes the free values of a step's blocks to them, under the same labels. A loop hands them on unchanged.
func (d *drawer) capture(s *Step) {
	free := d.freeValues(s.Blocks...)
	if len(free) == 0 {
		return
	}
	operands := lists.Map(free, func(v Value) Operand {
		d.markRead(v)
		o := v.operand()
		o.literal = d.feeds[v.Label]
		return o
	})
	s.Args = slices.Concat(s.Args, operands)
	s.Blocks = lists.Map(s.Blocks, func(b Block) Block {
		b.Params = slices.Concat(b.Params, free)
		return b
	})
	if s.Op == While {
		s.Blocks[1].Results = slices.Concat(s.Blocks[1].Results, operands)
		s.Outs = slices.Concat(s.Outs, d.newValues(valueTypes(free)...))
	}
}
