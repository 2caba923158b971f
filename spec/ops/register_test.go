package ops_test

import (
	"testing"

	"google.golang.org/protobuf/encoding/prototext"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

func TestRegister(t *testing.T) {
	for _, step := range []struct {
		def  string
		want spec.Code
	}{
		{`name: "Mine" output_arg {name: "y" type: DT_FLOAT}`, spec.OK},
		{`name: "Mine" output_arg {name: "y" type: DT_FLOAT}`, spec.OK},
		{`name: "Mine" output_arg {name: "y" type: DT_INT32}`, spec.AlreadyExists},
		{`name: "AddV2"`, spec.AlreadyExists},
		{``, spec.InvalidArgument},
		{`name: "Bad name"`, spec.InvalidArgument},
		{`name: "Bad" input_arg {name: "x"}`, spec.InvalidArgument},
		{`name: "Bad" input_arg {name: "x" type_attr: "T"}`, spec.InvalidArgument},
		{`name: "Bad" attr {name: "n" type: "int" default_value {b: true}}`, spec.InvalidArgument},
	} {
		def := &pb.OpDef{}
		if err := prototext.Unmarshal([]byte(step.def), def); err != nil {
			t.Fatal(err)
		}
		if err := ops.Register(def); spec.CodeOf(err) != step.want {
			t.Errorf("Register(%s) = %v, want %v", step.def, err, step.want)
		}
		def.Reset() // the table must hold a copy
	}
	if err := ops.Register(nil); spec.CodeOf(err) != spec.InvalidArgument {
		t.Errorf("Register(nil) = %v", err)
	}
	if mine := ops.Lookup("Mine"); mine == nil || mine.Def.GetOutputArg()[0].GetType() != spec.Float32 {
		t.Errorf("Mine is %v, want its first definition", mine)
	}
	if ops.Lookup("Bad") != nil || len(ops.Lookup("AddV2").Inputs) != 2 {
		t.Error("a refused definition took effect")
	}
}

func BenchmarkLookup(b *testing.B) {
	for _, name := range []string{"AddV2", "a_function"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				ops.Lookup(name)
			}
		})
	}
}
