package generators

import (
	"slices"

	"pgregory.net/rapid"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A containerDrawer draws calls without regard to the containers' state. Whoever
// works out the answer drops the calls that fail.
type containerDrawer struct {
	opDrawer
	itemShape []int // what most items have
	favourite int   // the position that most calls meet at
}

type containerRow struct {
	op     string
	weight int
	inputs func(*containerDrawer) []Input
}

// A containerKind lists the ops on one kind of container.
type containerKind struct {
	name           string
	makers, others []containerRow
	// readers end a script, so that what the other calls have left is seen.
	readers []string
}

var containerKinds = []containerKind{listOps, listOps, listOps, arrayOps, arrayOps, stackOps, optionalOps, variableOps}

// Containers generates scripts on lists, arrays, stacks, optionals and variables.
func Containers(settings Settings) *rapid.Generator[OpScript] {
	var kinds []containerKind
	for _, kind := range containerKinds {
		if kind = kind.weighted(settings.Subject); len(kind.makers) > 0 && len(kind.others) > 0 {
			kinds = append(kinds, kind)
		}
	}
	if len(kinds) == 0 {
		return Containers(Settings{}) // which the subject then declines
	}
	return rapid.Custom(func(t *rapid.T) OpScript {
		d := &containerDrawer{opDrawer: opDrawer{dice: dice{t}, subject: settings.Subject}}
		d.itemShape, d.favourite = d.list(d.below(3), d.size), d.below(3)
		usual := d.dtypeAmong(pick(d.dice, wideDTypes, elementDTypes)...)
		kind := pick(d.dice, kinds...)
		s := OpScript{About: kind.name, MayFail: d.oneIn(3), feeding: pick(d.dice, feedNone, feedAll, feedData)}
		isSpoilt := s.MayFail && d.oneIn(2) // else what fails is a sound call at a wrong time
		for i, count := 0, d.between(3, 24); i < count; i++ {
			rows := kind.others
			if i == 0 || d.oneIn(12) {
				rows = pick(d.dice, kind, kind, kind, pick(d.dice, kinds...)).makers
			}
			s.Calls = d.appendCall(s.Calls, pick(d.dice, rows...), usual, isSpoilt && i == count-1)
			// The second call on one place meets what the first has left.
			if last := len(s.Calls) - 1; last > 0 && i < count-1 && d.oneIn(4) {
				s.Calls = append(s.Calls, s.Calls[last])
			}
		}
		for _, op := range kind.readers {
			if at := slices.IndexFunc(kind.others, func(row containerRow) bool { return row.op == op }); at >= 0 && !s.MayFail {
				s.Calls = d.appendCall(s.Calls, kind.others[at], usual, false)
			}
		}
		return s
	})
}

// weighted repeats each row that the subject declares as often as it weighs.
func (k containerKind) weighted(subject spec.Description) containerKind {
	repeat := func(rows []containerRow) (repeated []containerRow) {
		for _, row := range rows {
			if subject.TakesOps(row.op) {
				repeated = append(repeated, slices.Repeat([]containerRow{row}, row.weight)...)
			}
		}
		return repeated
	}
	return containerKind{k.name, repeat(k.makers), repeat(k.others), k.readers}
}

func (d *containerDrawer) appendCall(calls []OpCall, row containerRow, usual spec.DType, mayFail bool) []OpCall {
	d.dtype, d.index = usual, spec.Int32
	if mayFail && d.oneIn(6) {
		d.dtype = d.dtypeAmong(wideDTypes...)
	}
	c := d.call(row.op, row.inputs(d)...)
	if d.oneIn(16) || mayFail && d.oneIn(3) {
		c = d.spoiled(c)
	}
	if !c.suits(d.subject) {
		return calls
	}
	return append(calls, c)
}

func (d *containerDrawer) handle(dtype spec.DType) Input {
	return Input{DType: dtype, back: pick(d.dice, 0, 0, 0, 0, 0, 1, 1, 2)}
}

func (d *containerDrawer) variant() Input  { return d.handle(spec.Variant) }
func (d *containerDrawer) resource() Input { return d.handle(spec.Resource) }

func (d *containerDrawer) onlyVariant() []Input  { return []Input{d.variant()} }
func (d *containerDrawer) onlyResource() []Input { return []Input{d.resource()} }
func (d *containerDrawer) nothing() []Input      { return nil }

func (d *containerDrawer) variants() []Input {
	return []Input{d.variant(), d.variant(), d.variant()}[:pick(d.dice, 2, 2, 3, 1)]
}

func (d *containerDrawer) typed(attr string) { d.set(attr, pb.TypeAttr(d.dtype)) }

func (d *containerDrawer) someShape() []int {
	if d.oneIn(10) {
		return d.list(d.below(3), d.size)
	}
	return d.itemShape
}

func (d *containerDrawer) item() Input { return d.data(d.someShape()...) }

func (d *containerDrawer) rows(count int) Input {
	return d.data(append([]int{count}, d.someShape()...)...)
}

// rowsFor draws a row for each position, but now and then one too many.
func (d *containerDrawer) rowsFor(positions Input) Input {
	if d.oneIn(8) {
		return d.rows(len(positions.codes) + 1)
	}
	return d.rows(len(positions.codes))
}

func (d *containerDrawer) position() Input {
	if d.oneIn(2) {
		return int32Input(d.favourite)
	}
	return int32Input(pick(d.dice, 0, 1, 0, 1, 2, 2, 3, -1))
}

func (d *containerDrawer) length() Input { return int32Input(pick(d.dice, 3, 2, 3, 4, 1, 0, 2, 11)) }

func (d *containerDrawer) somePositions() Input {
	order := d.permutation(d.between(1, 4))[d.below(2):]
	if len(order) > 1 && d.oneIn(4) {
		order[0] = order[1]
	}
	return indexInput(spec.Int32, []int{len(order)}, order)
}

// partialShape hides some sizes of a shape, or with false its rank.
func (d *containerDrawer) partialShape() (sizes []int, ranked bool) {
	sizes = slices.Clone(d.someShape())
	for axis := range sizes {
		if d.oneIn(4) {
			sizes[axis] = -1
		}
	}
	return sizes, !d.oneIn(3)
}

func (d *containerDrawer) shapeProto() *pb.TensorShapeProto {
	if sizes, ranked := d.partialShape(); ranked {
		return pb.NewShape(sizes...)
	}
	return &pb.TensorShapeProto{UnknownRank: true}
}
