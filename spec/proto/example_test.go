package proto_test

import (
	"fmt"
	"io/fs"

	"github.com/tfconform/conform/spec/proto"
)

func Example() {
	paths, err := fs.Glob(proto.Adapter, "conform/adapter/a*.proto")
	fmt.Println(paths, err)
	// Output: [conform/adapter/adapter.proto] <nil>
}
