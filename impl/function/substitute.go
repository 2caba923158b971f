package function

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// Substitute replaces the placeholders in value, at any depth, by their values
// in bound. It returns value itself if there are none.
func Substitute(value *pb.AttrValue, bound pb.Attrs) (*pb.AttrValue, error) {
	switch v := value.GetValue().(type) {
	case *pb.AttrValue_Placeholder:
		if replacement := bound[v.Placeholder]; replacement != nil {
			return replacement, nil
		}
		return nil, spec.Errorf(spec.InvalidArgument, "no attr binds the placeholder $%s", v.Placeholder)
	case *pb.AttrValue_Func:
		f, err := substituteFunc(v.Func, bound)
		if err != nil || f == v.Func {
			return value, err
		}
		return pb.FuncAttr(f), nil
	case *pb.AttrValue_List:
		if len(v.List.GetFunc()) == 0 {
			break
		}
		funcs := slices.Clone(v.List.Func)
		for i, f := range funcs {
			var err error
			if funcs[i], err = substituteFunc(f, bound); err != nil {
				return nil, err
			}
		}
		if !slices.Equal(funcs, v.List.Func) {
			list := proto.CloneOf(v.List)
			list.Func = funcs
			return pb.ListAttr(list), nil
		}
	}
	return value, nil
}

func substituteFunc(f *pb.NameAttrList, bound pb.Attrs) (*pb.NameAttrList, error) {
	attrs, changed, err := substituteAll(f.GetAttr(), bound)
	if err != nil || !changed {
		return f, err
	}
	return &pb.NameAttrList{Name: f.Name, Attr: attrs}, nil
}

// substituteAll applies Substitute to every value. It returns attrs itself
// unless something changed.
func substituteAll(attrs, bound pb.Attrs) (result pb.Attrs, changed bool, err error) {
	result = attrs
	for name, value := range attrs {
		replacement, err := Substitute(value, bound)
		if err != nil {
			return nil, false, err
		}
		if replacement == value {
			continue
		}
		if !changed {
			result, changed = maps.Clone(attrs), true
		}
		result[name] = replacement
	}
	return result, changed, nil
}
