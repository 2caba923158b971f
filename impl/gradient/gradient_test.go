package gradient_test

import (
	"errors"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/impl/executor"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/gradient"
	"github.com/tfconform/conform/impl/kernels"
	"github.com/tfconform/conform/internal/core/arith"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

func parse(t testing.TB, text string) *function.Library {
	t.Helper()
	def := &pb.FunctionDefLibrary{}
	if err := prototext.Unmarshal([]byte(text), def); err != nil {
		t.Fatal(err)
	}
	library, err := function.NewLibrary(def)
	if err != nil {
		t.Fatal(err)
	}
	return library
}

func gradientOf(name string, attrs pb.Attrs) *pb.NameAttrList {
	return &pb.NameAttrList{Name: spec.GradientOp, Attr: pb.Attrs{spec.FuncAttr: pb.FuncAttr(&pb.NameAttrList{Name: name, Attr: attrs})}}
}

func call(t testing.TB, library *function.Library, ref *pb.NameAttrList, args ...spec.Tensor) ([]spec.Tensor, error) {
	f, err := executor.PrepareFunction(library, ref, nil)
	if err != nil {
		return nil, err
	}
	return f.Call(kernels.Step{Context: t.Context(), Device: new(kernels.Resources)}, nil, args...)
}

var (
	onDoubles = pb.Attrs{"T": pb.TypeAttr(spec.Float64)}
	firstAxis = spec.Scalar[int32](0)
	one       = spec.Scalar(1.0)
)

// These are the points that the properties leave open.
func TestKinksAndTies(t *testing.T) {
	for _, c := range []struct {
		op   string
		args []spec.Tensor
		want spec.Tensor
	}{
		{"Abs", []spec.Tensor{spec.Scalar(0.0), one}, spec.Scalar(0.0)},
		{"Relu", []spec.Tensor{spec.Scalar(0.0), one}, spec.Scalar(0.0)},
		{"Maximum", []spec.Tensor{one, one, one}, one},
		{"Max", []spec.Tensor{spec.Vector(2.0, 1, 2), firstAxis, one}, spec.Vector(0.5, 0, 0.5)},
		{"Pow", []spec.Tensor{spec.Scalar(-3.0), spec.Scalar(2.0), one}, spec.Scalar(-6.0)},
		{"DivNoNan", []spec.Tensor{one, spec.Scalar(0.0), one}, spec.Scalar(0.0)},
	} {
		if got, err := call(t, new(function.Library), gradientOf(c.op, onDoubles), c.args...); err != nil || !got[0].Equal(c.want) {
			t.Errorf("%s at %v: got %v, %v; want %v", c.op, c.args, got, err, c.want)
		}
	}
}

// A function may compute with integers beside its floats, so no rule may refuse them.
func TestEveryKernelsDTypeHasAGradient(t *testing.T) {
	for _, op := range arith.Ops() {
		if create, _ := gradient.Default.Lookup(op); create == nil {
			continue
		}
		signature := ops.Lookup(op)
		typeAttr, dtypes := arith.DTypes(op)
		for _, dtype := range dtypes {
			isNumber := dtype != spec.Bool && dtype != spec.String && dtype != spec.Variant
			if !isNumber || signature.Attrs[signature.AttrPosition(typeAttr)].CheckBounds(pb.TypeAttr(dtype)) != nil {
				continue
			}
			attrs := pb.Attrs{}
			for _, attr := range signature.Attrs {
				switch {
				case attr.Def.DefaultValue != nil:
				case attr.Def.Name == "U":
					attrs["U"] = pb.TypeAttr(spec.Float32)
				case attr.Def.Name == "equation":
					attrs["equation"] = pb.StringAttr("...ii,j->...j")
				case attr.Kind == ops.String:
					attrs[attr.Def.Name] = pb.StringAttr(string(attr.Def.AllowedValues.GetList().GetS()[0]))
				case attr.Kind == ops.Int && attr.IsList:
					attrs[attr.Def.Name] = pb.ListAttr(&pb.AttrValue_ListValue{I: []int64{1, 1, 1, 1}})
				case attr.Kind == ops.Type:
					attrs[attr.Def.Name] = pb.TypeAttr(spec.Int32)
				case attr.Kind == ops.Int:
					attrs[attr.Def.Name] = pb.IntAttr(2)
				}
			}
			attrs[typeAttr] = pb.TypeAttr(dtype)
			f, err := executor.PrepareFunction(new(function.Library), gradientOf(op, attrs), nil)
			if err == nil {
				err = f.MakeKernels()
			}
			if err != nil {
				t.Errorf("%s on %s: %v", op, spec.DTypeName(dtype), err)
			}
		}
	}
}

func TestIntegerGradients(t *testing.T) {
	for _, c := range []struct {
		op            string
		operand, want spec.Tensor
	}{
		{"Mul", spec.Scalar[int32](3), spec.Scalar[int32](9)},
		{"Pow", spec.Scalar[int32](3), spec.Scalar[int32](0)},
		{"Sub", spec.Scalar[uint8](3), spec.Scalar[uint8](0)},
	} {
		ref := gradientOf(c.op, pb.Attrs{"T": pb.TypeAttr(c.operand.DType())})
		if got, err := call(t, new(function.Library), ref, c.operand, c.operand, c.operand); err != nil || !got[0].Equal(c.want) {
			t.Errorf("%s at %v: got %v, %v; want %v", c.op, c.operand, got, err, c.want)
		}
	}
}

func TestExclusionsFollowTheRules(t *testing.T) {
	for op, want := range map[string][2]string{
		"Exp": {"all unused", "all used"}, "Pow": {"all used", "all used"}, "Mul": {"all used", "all unused"},
		"Identity": {"all unused", "all unused"}, "Transpose": {"[0] unused", "all unused"}, "Select": {"[1 2] unused", "all unused"},
		"ConcatV2": {"all used", "all unused"}, "Less": {"all unused", "all unused"}, "PartitionedCall": {"all used", "all unused"},
		"PlaceholderWithDefault": {"all unused", "all unused"}, "If": {"all used", "all used"},
	} {
		if got := [2]string{gradient.UnusedInputs(op).String(), gradient.UnusedOutputs(op).String()}; got != want {
			t.Errorf("%s: got %q, want %q", op, got, want)
		}
	}
}

const (
	double    = `attr { key: "T" value { type: DT_DOUBLE } }`
	signature = `input_arg { name: "x" type: DT_DOUBLE } output_arg { name: "y" type: DT_DOUBLE }`
)

// unaryFunction is y = op(x), of an op whose output has this name.
func unaryFunction(name, op, output string) string {
	return `function { signature { name: "` + name + `" ` + signature + ` }
		node_def { name: "gradient/n" op: "` + op + `" input: "x" ` + double + ` } ret { key: "y" value: "gradient/n:` + output + `:0" } }`
}

// ownGradient is y = f'(x) x, as a function of this name.
func ownGradient(name, f string) string {
	return `function { signature { name: "` + name + `" ` + signature + ` }
		node_def { name: "n" op: "SymbolicGradient" input: ["x", "x"] attr { key: "f" value { func { name: "` + f + `" } } }
			attr { key: "Tin" value { list { type: [DT_DOUBLE, DT_DOUBLE] } } } attr { key: "Tout" value { list { type: DT_DOUBLE } } } }
		ret { key: "y" value: "n:output:0" } }`
}

func TestThirdOrderAndNamedGradients(t *testing.T) {
	library := parse(t, unaryFunction("square", "Square", "y")+ownGradient("twice", "square")+ownGradient("fourTimes", "twice")+
		unaryFunction("named", "Neg", "y")+ownGradient("cube", "named")+`gradient { function_name: "named" gradient_func: "backward" }
		function { signature { name: "backward" `+signature+` input_arg { name: "dy" type: DT_DOUBLE } }
			node_def { name: "s" op: "Square" input: "x" `+double+` } node_def { name: "m" op: "Mul" input: ["s:y:0", "dy"] `+double+` }
			ret { key: "y" value: "m:z:0" } }`)
	for f, want := range map[string]float64{"square": 6, "twice": 12, "fourTimes": 24, "named": 9, "cube": 27} {
		if got, err := call(t, library, gradientOf(f, nil), spec.Scalar(3.0), one); err != nil || !got[0].Equal(spec.Scalar(want)) {
			t.Errorf("%s: got %v, %v; want %v", f, got, err, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	library := parse(t, unaryFunction("prevented", "PreventGradient", "output")+ownGradient("endless", "endless")+
		`gradient { function_name: "Neg" gradient_func: "missing" }`)
	for name, c := range map[string]struct {
		ref  *pb.NameAttrList
		want spec.Code
	}{
		"no f":                     {&pb.NameAttrList{Name: spec.GradientOp}, spec.InvalidArgument},
		"an unknown function":      {gradientOf("missing", nil), spec.NotFound},
		"an unknown gradient":      {gradientOf("Neg", onDoubles), spec.NotFound},
		"an unregistered op in f":  {gradientOf("prevented", nil), spec.NotFound},
		"a missing attr":           {gradientOf("Exp", nil), spec.NotFound},
		"an attr of another kind":  {gradientOf("Exp", pb.Attrs{"T": pb.IntAttr(1)}), spec.InvalidArgument},
		"a list that is too short": {gradientOf("ConcatV2", pb.Attrs{"T": onDoubles["T"], "N": pb.IntAttr(0)}), spec.InvalidArgument},
		"complex numbers":          {gradientOf("Exp", pb.Attrs{"T": pb.TypeAttr(pb.DataType_DT_COMPLEX64)}), spec.Unimplemented},
	} {
		if _, err := call(t, library, c.ref, one, one); spec.CodeOf(err) != c.want {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
	if _, err := call(t, library, gradientOf("endless", nil), one, one); !errors.Is(err, spec.ErrLimit) {
		t.Errorf("a function that holds its own gradient gives %v", err)
	}
}

func TestRegisteredCreatorServesFunctions(t *testing.T) {
	library := parse(t, unaryFunction("probe", "DebugGradientIdentity", "output"))
	err := gradient.Default.Register("DebugGradientIdentity", func(attrs pb.Attrs) (*pb.FunctionDef, error) {
		create, _ := gradient.Default.Lookup("Neg")
		return create(attrs)
	})
	if err != nil && spec.CodeOf(err) != spec.AlreadyExists { // as under -count
		t.Fatal(err)
	}
	// The op has no kernel, but its gradient does not need its output.
	if got, err := call(t, library, gradientOf("probe", nil), one, one); err != nil || !got[0].Equal(spec.Scalar(-1.0)) {
		t.Errorf("got %v, %v", got, err)
	}
	for _, op := range []string{"DebugGradientIdentity", "Neg", "Less"} {
		if err := gradient.Default.Register(op, nil); spec.CodeOf(err) != spec.AlreadyExists {
			t.Errorf("registering %s again gives %v", op, err)
		}
	}
}

func TestGradientOfAVariable(t *testing.T) {
	const float = `attr { key: "dtype" value { type: DT_FLOAT } }`
	library := parse(t, `function { signature { name: "read" input_arg { name: "v" type: DT_RESOURCE } output_arg { name: "y" type: DT_FLOAT } }
			node_def { name: "r" op: "ReadVariableOp" input: "v" `+float+` }
			node_def { name: "s" op: "Square" input: "r:value:0" attr { key: "T" value { type: DT_FLOAT } } } ret { key: "y" value: "s:y:0" } }
		function { signature { name: "main" input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
			node_def { name: "v" op: "VarHandleOp" `+float+` attr { key: "shape" value { shape {} } } }
			node_def { name: "set" op: "AssignVariableOp" input: ["v:resource:0", "x"] `+float+` }
			node_def { name: "n" op: "SymbolicGradient" input: ["v:resource:0", "x", "^set"] attr { key: "f" value { func { name: "read" } } }
				attr { key: "Tin" value { list { type: [DT_RESOURCE, DT_FLOAT] } } } attr { key: "Tout" value { list { type: DT_FLOAT } } } }
			ret { key: "y" value: "n:output:0" } }`)
	if got, err := call(t, library, &pb.NameAttrList{Name: "main"}, spec.Scalar[float32](3)); err != nil || !got[0].Equal(spec.Scalar[float32](18)) {
		t.Errorf("got %v, %v; want 18", got, err)
	}
}
