package reproducer

import (
	"io/fs"
	"strings"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
	"github.com/tfconform/conform/spec/protocol"
)

// A tapeCase is a script about the gradient exclusions: either about one call of an
// op, or about the table's entries for some names.
type tapeCase struct {
	*Fault
	Driver string
	Op     string // a NameAttrList, as text
	Inputs []spec.Tensor
	Names  []string
}

// tapeScript pastes the driver of the adapter's Python part in front of the case.
func tapeScript(f *Fault) (*Script, error) {
	driver, err := fs.ReadFile(adapters.BundledSources("tape"), "src/driver.py")
	if err != nil {
		return nil, err
	}
	c := tapeCase{Fault: f, Driver: strings.TrimSpace(string(driver))}
	for _, op := range corpus.MessagesOf[*pb.NameAttrList](f.Case) {
		c.Names = append(c.Names, op.Name)
	}
	for _, call := range corpus.MessagesOf[*protocol.TapeCall](f.Case) {
		c.Op, _ = textOf(call.GetOp()) // all that text loses is the payload of a NaN
		for _, input := range call.GetInputs().GetTensors() {
			value, err := spec.TensorFromProto(input)
			if err != nil {
				return nil, noScript("an input that cannot be read")
			}
			c.Inputs = append(c.Inputs, value)
		}
	}
	text, err := render("tape.py.tmpl", c)
	return &Script{text, python}, err
}
