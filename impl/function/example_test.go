package function_test

import (
	"fmt"
	"log"

	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func ExampleCreate() {
	f, err := function.Create(function.Definition{
		Name: "F", Args: []string{"x: N*T"}, Results: []string{"y: T"}, Attrs: []string{"N: int", "T: {float, double}"},
		Nodes: []function.Node{
			{Outputs: []string{"n"}, Op: "NoOp"},
			{
				Outputs: []string{"s"}, Op: "AddN", Inputs: []string{"x"}, After: []string{"n"},
				Attrs: pb.Attrs{"N": function.Attr("$N"), "T": function.Attr("$T")},
			},
		},
		Returns: map[string]string{"y": "s:sum:0"},
	})
	if err != nil {
		log.Fatal(err)
	}
	var library function.Library
	if err := library.Add(f); err != nil {
		log.Fatal(err)
	}
	body, err := graph.Instantiate(&library, &pb.NameAttrList{Name: "F", Attr: pb.Attrs{"N": function.Attr(2), "T": function.Attr(spec.Float32)}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(function.DebugString(f), function.DebugStringNodes(body.Export().Nodes))
	// Output:
	// F[N:int, T:{float, double}](x:N*T) -> (y:T) {
	//   n = NoOp()
	//   s = AddN[N=$N, T=$T](x) @ n
	//   return y = s:sum:0
	// }
	//
	// (x_0:float, x_1:float) -> (s:float) {
	//   n = NoOp()
	//   s = AddN[N=2, T=float](x_0, x_1) @ n
	// }
}

func ExampleDefine() {
	f, err := function.Define(function.Definition{
		Args: []string{"x: int32"}, Results: []string{"y: int32"},
		Nodes: []function.Node{
			function.Const("two", spec.Scalar[int32](2)),
			{Outputs: []string{"y"}, Op: "Mul", Inputs: []string{"x", "two"}, Attrs: pb.Attrs{"T": function.Attr(spec.Int32)}},
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(function.DebugString(f))
	// Output:
	// _(x:int32) -> (y:int32) {
	//   two = Const[dtype=int32, value=Tensor<int32 2>]()
	//   y = Mul[T=int32](x, two:output:0)
	//   return y = y:z:0
	// }
}

func ExampleParseSignature() {
	_, err := function.ParseSignature("F", nil, nil, []string{"T: {float, real}"})
	fmt.Println(spec.CodeOf(err), err)
	// Output: INVALID_ARGUMENT "T: {float, real}", column 12: "real" is not a dtype
}

func ExampleLibrary_AddLibrary() {
	var library function.Library
	err := library.AddLibrary(&pb.FunctionDefLibrary{Function: []*pb.FunctionDef{
		{Signature: &pb.OpDef{Name: "Mine"}},
		{Signature: &pb.OpDef{Name: "Neg"}},
	}})
	fmt.Println(err)
	fmt.Println(library.Len())
	// Output:
	// function "Neg": an op has that name
	// 0
}

func ExampleFrame() {
	frame := function.NewFrame([]spec.DType{spec.Int32}, []spec.DType{spec.Int32})
	if err := frame.SetArgs([]spec.Tensor{spec.Scalar[int32](7)}); err != nil {
		log.Fatal(err)
	}
	x, _ := frame.Arg(0)
	fmt.Println(frame.SetResult(0, x))
	fmt.Println(frame.SetResult(0, x))
	fmt.Println(frame.Results())
	// Output:
	// <nil>
	// result 0 is already set
	// [int32 7] <nil>
}
