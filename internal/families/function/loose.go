package function

import (
	"iter"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"pgregory.net/rapid"

	"github.com/tfconform/conform/internal/families/steering"
)

// Loose is a message that stays a valid case whatever is taken from its lists.
type Loose struct{ Message proto.Message }

// Smaller lists the message without each element of its lists, at any depth.
func (l Loose) Smaller() iter.Seq[Loose] {
	return func(yield func(Loose) bool) {
		for position := 0; ; position++ {
			smaller := proto.Clone(l.Message)
			if dropElement(smaller.ProtoReflect(), position) >= 0 || !yield(Loose{smaller}) {
				return
			}
		}
	}
}

// dropElement counts position down along the elements, and drops the one at which
// it goes below zero. It returns what is left of position.
func dropElement(m protoreflect.Message, position int) int {
	fields := m.Descriptor().Fields()
	for i := 0; i < fields.Len() && position >= 0 && m.Descriptor().Name() != "TensorProto"; i++ {
		switch field := fields.Get(i); {
		case !m.Has(field) || field.IsMap():
		case field.IsList():
			list := m.Mutable(field).List()
			if position < list.Len() {
				dropRun(list, position, 1)
				return -1
			}
			position -= list.Len()
			for k := 0; field.Message() != nil && k < list.Len() && position >= 0; k++ {
				position = dropElement(list.Get(k).Message(), position)
			}
		case field.Message() != nil:
			position = dropElement(m.Mutable(field).Message(), position)
		}
	}
	return position
}

func dropRun(list protoreflect.List, start, count int) {
	for i := start; i+count < list.Len(); i++ {
		list.Set(i, list.Get(i+count))
	}
	list.Truncate(list.Len() - count)
}

func loose(draw func(drawer) proto.Message) func(steering.Settings) *rapid.Generator[Loose] {
	return func(steering.Settings) *rapid.Generator[Loose] {
		return rapid.Custom(func(t *rapid.T) Loose { return Loose{draw(newDrawer(t))} })
	}
}
