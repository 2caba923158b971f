package openvino_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/adapters/bundled"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var patient = adapters.Options{Timeout: bundled.StartTimeout}

// In bf16, the default on some processors, the product would be 256.
func TestComputesInFloat32(t *testing.T) {
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, "openvino"), patient)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	graph := graphtext.Parse("a = Placeholder dtype=float32\nb = Placeholder dtype=float32\ny = MatMul a b T=float32\nunread = Placeholder")
	matrix := func(v float32) spec.Tensor { return spec.NewTensor([]int{1, 1}, []float32{v}) }
	for _, n := range graph.Node[:2] {
		n.Attr["shape"] = pb.ShapeAttr(pb.NewShape(1, 1))
	}
	got, err := host.Execute(t.Context(), spec.Run{Graph: graph, Feeds: map[string]spec.Tensor{"a:0": matrix(257), "b:0": matrix(1)}, Fetches: []string{"y:0"}})
	if err != nil || !got[0].Equal(matrix(257)) {
		t.Errorf("got %v, %v; want 257", got, err)
	}
}

func TestOwnBuild(t *testing.T) {
	testenv.Adapter(t, "openvino")
	own := t.TempDir()
	t.Setenv("CONFORM_BUILD_OPENVINO", own)
	adapter, _ := bundled.Lookup("openvino")
	if _, err := adapter.Command(); err == nil || !strings.Contains(err.Error(), "not a folder with libopenvino_c.so") {
		t.Errorf("an empty folder gives %v", err)
	}

	library := filepath.Join(own, "libopenvino_c.so")
	if err := os.WriteFile(library, []byte("no library"), 0o644); err != nil {
		t.Fatal(err)
	}
	if _, err := adapters.Start(t.Context(), testenv.Adapter(t, "openvino"), patient); err == nil || !strings.Contains(err.Error(), library) {
		t.Errorf("got %v; want a failure to load %s", err, library)
	}
}
