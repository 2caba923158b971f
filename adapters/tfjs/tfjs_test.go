package tfjs_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/adapters/bundled"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func TestTheLockFileNamesNoRegistry(t *testing.T) {
	lock, err := os.ReadFile("src/package-lock.json")
	if err != nil || strings.Contains(string(lock), `"resolved"`) || !strings.Contains(string(lock), `"integrity"`) {
		t.Errorf("want checksums and no addresses; the error is %v", err)
	}
}

func TestTheDriversErrorsAreNotTheImplementations(t *testing.T) {
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, "tfjs"), adapters.Options{StartTimeout: bundled.StartTimeout})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	run := func(n *pb.NodeDef) error {
		_, err := host.Execute(t.Context(), spec.Run{Graph: &pb.GraphDef{Node: []*pb.NodeDef{n}}, Fetches: []string{"n"}})
		return err
	}
	if err := run(&pb.NodeDef{Name: "n", Op: "Const"}); !errors.Is(err, spec.ErrAdapter) {
		t.Errorf("a weight that the driver cannot read gives %v", err)
	}
	if err := run(&pb.NodeDef{Name: "n", Op: "Const", Attr: pb.Attrs{"value": pb.TensorAttr(spec.Scalar(1.0).Proto())}}); !errors.Is(err, spec.ErrUnsupported) {
		t.Errorf("a weight of float64 gives %v", err)
	}
	if err := run(&pb.NodeDef{Name: "n", Op: "Neg", Input: []string{"absent"}}); spec.CodeOf(err) != spec.Unknown {
		t.Errorf("the TypeError of a missing input gives %v", err)
	}
}

func TestOwnBuild(t *testing.T) {
	pinned := filepath.Join(filepath.Dir(testenv.Adapter(t, "tfjs")[1]), "node_modules", "@tensorflow")
	own := filepath.Join(t.TempDir(), "my fix", "node_modules")
	t.Setenv("CONFORM_BUILD_TFJS", own)
	adapter, _ := bundled.Lookup("tfjs")
	if _, err := adapter.Command(); err == nil || !strings.Contains(err.Error(), "has no node_modules/@tensorflow/tfjs-converter") {
		t.Errorf("an empty folder gives %v", err)
	}

	for _, name := range []string{"tfjs-core", "tfjs-converter", "tfjs-backend-cpu"} {
		folder := filepath.Join(own, "@tensorflow", name)
		if err := os.MkdirAll(folder, 0o755); err != nil {
			t.Fatal(err)
		}
		patched := fmt.Appendf(nil, "module.exports = { ...require(%q), version_converter: 'patched' };", filepath.Join(pinned, name))
		if err := os.WriteFile(filepath.Join(folder, "index.js"), patched, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, "tfjs"), adapters.Options{StartTimeout: bundled.StartTimeout})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = host.Close() })
	if version := host.Describe().Version; version != "patched" {
		t.Errorf("the adapter loaded version %s", version)
	}
}
