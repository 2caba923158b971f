package corpus_test

import (
	"fmt"
	"log"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/spec"
)

// Read does the same for a folder on disk.
func ExampleFromFiles() {
	c, err := corpus.FromFiles("fed", map[string][]byte{
		"graph.pbtxt": []byte(`node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }`),
		"case.json": []byte(`{"feeds": {"x:0": {"dtype": "float32", "shape": [], "values": [1.5]}},
			"fetches": ["x:0"], "want": [{"dtype": "float32", "shape": [], "values": [1.5]}]}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(c.Nodes(), c.Fetches, c.Want)
	fmt.Println(c.Accepts(0, spec.Scalar[float32](1.500001)), c.Accepts(0, spec.Scalar[float32](1.6)))
	// Output:
	// 1 [x:0] [float32 1.5]
	// true false
}
