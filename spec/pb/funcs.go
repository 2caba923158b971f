package pb

import "iter"

// Funcs lists the functions that a value of kind func or list(func) names, without
// those in their own attrs.
func (x *AttrValue) Funcs() iter.Seq[*NameAttrList] {
	return func(yield func(*NameAttrList) bool) {
		if ref := x.GetFunc(); ref != nil && !yield(ref) {
			return
		}
		for _, ref := range x.GetList().GetFunc() {
			if !yield(ref) {
				return
			}
		}
	}
}

// Mentions lists the names by which a node may lead to an op or function: its op,
// and the functions in its attrs at any depth, in no fixed order.
func (x *NodeDef) Mentions() iter.Seq[string] {
	return func(yield func(string) bool) { mention(x.GetOp(), x.GetAttr(), yield) }
}

func mention(name string, attrs Attrs, yield func(string) bool) bool {
	if !yield(name) {
		return false
	}
	for _, value := range attrs {
		for ref := range value.Funcs() {
			if !mention(ref.GetName(), ref.GetAttr(), yield) {
				return false
			}
		}
	}
	return true
}
