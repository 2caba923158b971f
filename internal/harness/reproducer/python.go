package reproducer

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/tfconform/conform/internal/core/repro"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// A pythonRun is a script that runs the fault's graph.
type pythonRun struct {
	*Fault
	// Driver defines version() and run(graph, feeds, fetches, targets).
	Driver string
	// ErrorPattern, if set, defines INVALID, which matches the errors that stand for INVALID_ARGUMENT.
	ErrorPattern string
	// HasProtos says that TensorFlow's messages can be imported, to read a graph as text.
	HasProtos bool
	// Lowered runs the graph before and after lowering.
	Lowered bool
	// Racy runs the lowered graph under several schedules.
	Racy bool
}

func (p pythonRun) script() (*Script, error) {
	name := "run.py.tmpl"
	if p.isOfSeries() {
		name = "reruns.py.tmpl"
	}
	text, err := render(name, p)
	return &Script{text, python}, err
}

// MayReadGarbage reports whether the fault may be a kernel's use of memory that it has not set.
func (f *Fault) MayReadGarbage() bool {
	return f.Bundled == tensorFlow && f.Found.Reproducer == repro.RunsKernels
}

// Text returns the graph as text, or nothing if the script must hold it as binary.
func (p pythonRun) Text() string {
	if text, isWhole := textOf(p.Graph); isWhole && p.HasProtos {
		return text
	}
	return ""
}

var pythonFuncs = template.FuncMap{
	"pyString":  strconv.QuoteToASCII,
	"pyStrings": func(texts []string) string { return "[" + listOf(texts, strconv.QuoteToASCII) + "]" },
	"pyTensor":  pythonTensor,
	"pyTensors": func(tensors []spec.Tensor) string { return "[" + listOf(tensors, pythonTensor) + "]" },
	"bounds":    boundsOf, // which JavaScript reads too
	"base64":    base64Lines,

	"oracleConfig": oracleConfig,
}

var pythonSpelling = spelling{"True", "False", "np.nan", "np.inf", func(text string) string { return "b" + quote(text) }}

func pythonTensor(t spec.Tensor) string {
	if t.IsDead() {
		return "None"
	}
	dtype, elements := "np."+spec.DTypeName(t.DType()), strings.Join(pythonSpelling.elements(t), ", ")
	switch t.DType() {
	case spec.String:
		dtype = "object"
	case spec.Bool:
		dtype = "bool"
	}
	switch len(t.Shape()) {
	case 0:
		return fmt.Sprintf("np.array(%s, %s)", elements, dtype)
	case 1:
		return fmt.Sprintf("np.array([%s], %s)", elements, dtype)
	}
	return fmt.Sprintf("np.array([%s], %s).reshape(%s)", elements, dtype, listOf(t.Shape(), strconv.Itoa))
}

func base64Lines(g *pb.GraphDef) (lines []string) {
	for part := range slices.Chunk(wireOf(g), 75) {
		lines = append(lines, base64.StdEncoding.EncodeToString(part))
	}
	return lines
}
