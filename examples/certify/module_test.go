package certify

// A project of your own needs none of these. They check what the example shows.

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/suites"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
)

func TestNeitherTheCommandLineNorTheReferenceIsBuilt(t *testing.T) {
	output, err := exec.Command("go", "list", "-deps", "-test", "./...").Output()
	if err != nil || !strings.Contains(string(output), "tfconform/conform/oracles\n") {
		t.Fatalf("go list gives %v:\n%s", err, output)
	}
	for _, unwanted := range []string{
		"spf13/", "charmbracelet/", "schollz/progressbar", "google.golang.org/grpc", "chromedp", "go.temporal.io",
		"tfconform/conform/impl", "tfconform/conform/cmd", "tfconform/conform/adapters",
	} {
		if strings.Contains(string(output), unwanted) {
			t.Errorf("the build pulls in %s", unwanted)
		}
	}
}

func TestBothSetsOfMessagesAreLinked(t *testing.T) {
	for _, name := range []protoreflect.FullName{"tensorflow.GraphDef", "conform.tf.GraphDef"} {
		if _, err := protoregistry.GlobalTypes.FindMessageByName(name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOneInterfaceCoversTheProfile(t *testing.T) {
	if capabilities := spec.Describe(Analysis{}).Capabilities; len(capabilities) != 1 {
		t.Errorf("the analysis has %q", capabilities)
	}
	checks, err := suites.Checks(Analysis{}, suites.Options{Profile: "deadness", Cases: 10})
	if err != nil {
		t.Fatal(err)
	}
	for _, check := range checks {
		if err := check.Run(t.Context()); err != nil { // a skip too
			t.Errorf("%s: %v", check.ID, err)
		}
	}
}

func TestCertifyingTakesUnder15Lines(t *testing.T) {
	for _, name := range []string{"conformance_test.go", "ginkgo_test.go"} {
		text, err := os.ReadFile(name)
		if lines := strings.Count(string(text), "\n"); err != nil || lines >= 15 {
			t.Errorf("%s has %d lines, %v", name, lines, err)
		}
	}
}
