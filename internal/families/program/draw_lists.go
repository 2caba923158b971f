package program

// The idioms that keep values in lists and optionals: map_fn, scan, and what a tape makes of control flow.

import (
	"github.com/tfconform/conform/internal/families/internal/dice"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// longestList keeps the model's copies of a list cheap.
const longestList = 300

// contained adds an op on containers. Its outputs are for the idiom alone, but for the tensors among them.
func (d *drawer) contained(name string, attrs pb.Attrs, args []Operand, types ...Type) []Operand {
	outs := d.emit(Step{Op: name, Attrs: attrs, Args: args}, types...)
	for _, out := range outs {
		if out.Type.IsContainer() {
			d.hide(out)
		}
	}
	return outs
}

func (d *drawer) listOp(name string, list, result Type, args ...Operand) Operand {
	return d.contained(name, list.elementAttrs(), args, result)[0]
}

// elementShape returns what a list of a type is told about its items, which may be nothing.
func (d *drawer) elementShape(list Type) Operand {
	if d.OneIn(6) && d.Takes("unshaped-items-read") {
		return intConstant(-1)
	}
	return intLiteral(list.shape()...)
}

func (d *drawer) unstacked(x Operand) Operand {
	list := listOf(x.Type.without(0))
	return d.listOp("TensorListFromTensor", list, list, x, d.elementShape(list))
}

func (d *drawer) itemOf(list, position Operand) Operand {
	return d.listOp("TensorListGetItem", list.Type, list.Type.item(), list, position, intLiteral(list.Type.shape()...))
}

func (d *drawer) reserved(item Type, length int) Operand {
	list := listOf(item)
	return d.listOp("TensorListReserve", list, list, d.elementShape(list), d.index(spec.Scalar(int32(length))))
}

// emptyList returns a list for so many pushes.
func (d *drawer) emptyList(item Type, pushes int) Operand {
	if d.Takes("unbounded-container") && !d.OneIn(3) {
		pushes = -1
	}
	list := listOf(item)
	return d.listOp("EmptyTensorList", list, list, d.elementShape(list), intConstant(pushes))
}

func (d *drawer) withItem(list, position, item Operand) Operand {
	return d.listOp("TensorListSetItem", list.Type, list.Type, list, position, item)
}

func (d *drawer) pushed(list, item Operand) Operand {
	return d.listOp("TensorListPushBack", list.Type, list.Type, list, item)
}

func (d *drawer) popped(list Operand) (rest, item Operand) {
	args := []Operand{list, intLiteral(list.Type.shape()...)}
	outs := d.contained("TensorListPopBack", list.Type.elementAttrs(), args, list.Type, list.Type.item())
	return outs[0], outs[1]
}

func (d *drawer) valueOf(optional Operand) Operand {
	item := optional.Type.item()
	attrs := pb.Attrs{"output_shapes": noSecrecy.shapesAttr([]Type{item})}
	return d.contained("OptionalGetValue", attrs, []Operand{optional}, item)[0]
}

// stacked takes a length that may be varies.
func (d *drawer) stacked(list Operand, length int) Operand {
	shape := list.Type.shape()
	if d.require(len(shape) < highestRank); d.isSpoilt {
		return Operand{Type: floatScalar}
	}
	attrs := list.Type.elementAttrs()
	if d.OneIn(2) {
		attrs["num_elements"] = pb.IntAttr(length)
	}
	whole := newType(list.Type.holds, append([]int{length}, shape...)...)
	return d.contained("TensorListStack", attrs, []Operand{list, intLiteral(shape...)}, whole)[0]
}

// mapping is map_fn or, with a state, scan.
func (d *drawer) mapping() {
	x := d.tensor(1, 4)
	length, h := int(x.Type.dims[0]), d.headerOver(x, 0)
	d.require(length <= longestList)
	items := d.unstacked(x)
	result := items.Type.item()
	if d.OneIn(3) {
		result = newType(dice.Pick(d.Dice, d.dtypes...), d.shapeOfRank(d.Below(3))...)
	}
	isScan, isPushed := d.OneIn(2), d.OneIn(4)
	carried := []Operand{d.reserved(result, length)}
	if isPushed {
		carried[0], length = d.emptyList(result, length), varies
	}
	if isScan {
		carried = append(carried, Constant(d.literal(result)))
	}
	_, outs := d.loop(loopPlan{header: h, carried: carried, next: func(i Operand, carried []Operand) []Operand {
		y := d.worked(d.itemOf(items, i))
		if isScan {
			y = d.mixed(carried[1], y)
		} else {
			y = d.as(y, result)
		}
		if isPushed {
			return []Operand{d.pushed(carried[0], y), y}[:len(carried)]
		}
		return []Operand{d.withItem(carried[0], i, y), y}[:len(carried)]
	}})
	d.hide(outs[0])
	d.useVarying(d.stacked(outs[0], length))
	d.readAgain(outs[0], carried[0])
}

// readAgain looks at the last and the first state of a list, which an update in place would confuse.
func (d *drawer) readAgain(last, first Operand) {
	if d.OneIn(4) {
		d.attempt(func() { d.contained("TensorListLength", nil, []Operand{last}, intScalar) })
	}
	if d.OneIn(4) {
		d.attempt(func() { d.stacked(first, varies) })
	}
}

// tapedLoop pushes the values and shapes of a loop, and pops them in a loop that runs backwards.
func (d *drawer) tapedLoop() {
	x := d.tensor(0, 3)
	trips := dice.Pick(d.Dice, 0, 1, 2, 3, 3, 4, 9, 33)
	shapeType := newType(spec.Int32, x.Type.Rank())
	keepsShapes := x.Type.Rank() > 0 && d.OneIn(2)
	tapes := []Operand{d.emptyList(x.Type, trips)}
	if keepsShapes {
		tapes = append(tapes, d.emptyList(shapeType, trips))
	}
	h := header{dtype: spec.Int32, stride: 1, trips: trips}
	forward := func(i Operand, carried []Operand) []Operand {
		next := []Operand{d.mixed(carried[0], d.worked(i)), d.pushed(carried[1], carried[0])}
		if keepsShapes {
			next = append(next, d.pushed(carried[2], d.op("Shape", nil, carried[0])))
		}
		return next
	}
	count, taped := d.loop(loopPlan{header: h, carried: append([]Operand{x}, tapes...), next: forward})
	backward := func(_ Operand, carried []Operand) []Operand {
		rest, value := d.popped(carried[1])
		next := []Operand{d.op("Sub", nil, value, carried[0]), rest}
		if keepsShapes {
			rest, shape := d.popped(carried[2])
			d.passSample(Value{Label: shape.Label}, intLiteral(x.Type.shape()...))
			shape.literal = d.sample(shape)
			next = append(next, rest)
			next[0] = d.op("Reshape", nil, next[0], shape)
		}
		return next
	}
	h.limit = &count
	carried := append([]Operand{Constant(ones(x.Type))}, taped[1:]...)
	_, outs := d.loop(loopPlan{header: h, carried: carried, next: backward})
	for i := range tapes {
		d.hide(taped[1+i])
		d.hide(outs[1+i])
	}
	d.readAgain(outs[1], taped[1])
}

// tapedBranch hands a value from one branch of a conditional to the same branch of a later one.
func (d *drawer) tapedBranch() {
	x, predicate := d.tensor(0, 3), d.fedPredicate()
	optional := optionalOf(x.Type)
	side := func(own int) branch {
		return func() []Operand {
			kept := d.mixed(x, d.worked(x))
			results := []Operand{d.op("Neg", nil, kept), {Type: optional}, {Type: optional}}
			results[1+own] = d.contained("OptionalFromValue", nil, []Operand{kept}, optional)[0]
			return results
		}
	}
	d.require(d.Takes("OptionalNone"))
	forward := d.choose(predicate, side(0), side(1))
	back := func(own int) branch {
		return func() []Operand {
			return []Operand{d.mixed(d.valueOf(forward[1+own]), forward[0])}
		}
	}
	d.hide(forward[1])
	d.hide(forward[2])
	d.choose(predicate, back(0), back(1))
	if d.OneIn(3) {
		d.contained("OptionalHasValue", nil, forward[1:2], boolScalar)
	}
}
