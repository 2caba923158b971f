package runner

import (
	"fmt"
	"strings"

	"github.com/tfconform/conform/spec"
)

// A declaration is what steers the generators: the implementation's own, within the profile.
type declaration struct {
	Capabilities   words[spec.Capability] `json:"capabilities,omitempty"`
	Ops            words[string]          `json:"ops,omitempty"`
	DTypes         []spec.DType           `json:"dtypes,omitempty"`
	Lacks          []string               `json:"lacks,omitempty"`
	Lowers         words[string]          `json:"lowers,omitempty"`
	Differentiates words[string]          `json:"differentiates,omitempty"`
	TapeOps        words[string]          `json:"tape_ops,omitempty"`
}

func declarationOf(d spec.Description) declaration {
	return declaration{d.Capabilities, d.Ops, d.DTypes, d.Lacks, d.Lowers, d.Differentiates, d.TapeOps}
}

func (d declaration) description() spec.Description {
	return spec.Description{
		Capabilities: d.Capabilities, Ops: d.Ops, DTypes: d.DTypes, Lacks: d.Lacks,
		Lowers: d.Lowers, Differentiates: d.Differentiates, TapeOps: d.TapeOps,
	}
}

func (d declaration) describes(s spec.Description) bool {
	return fmt.Sprint(d) == fmt.Sprint(declarationOf(s))
}

// words are stored as one line, since each record repeats them.
type words[S ~string] []S

// MarshalText implements encoding.TextMarshaler.
func (w words[S]) MarshalText() ([]byte, error) {
	return []byte(strings.Trim(fmt.Sprint([]S(w)), "[]")), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (w *words[S]) UnmarshalText(text []byte) error {
	for word := range strings.FieldsSeq(string(text)) {
		*w = append(*w, S(word))
	}
	return nil
}
