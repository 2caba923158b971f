package oracletest

import (
	"testing"
	"time"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/generators"
	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/oracles/property"
)

// StartTensorFlow starts the bundled adapter for the length of a test, or skips the test.
func StartTensorFlow(t *testing.T) *property.Subject {
	host, err := adapters.Start(t.Context(), testenv.Adapter(t, "tensorflow"), adapters.Options{Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := host.Close(); err != nil {
			t.Error(err)
		}
	})
	return property.NewSubject(host, 0)
}

// OutcomesOn counts how the checks of a property's first cases end.
func OutcomesOn(t *testing.T, implementation any, p *property.Property) map[fail.Kind]int {
	s, kinds := property.NewSubject(implementation, 0), map[fail.Kind]int{}
	s.Against = s
	drafts := p.Drafts(generators.Settings{Subject: s.Description})
	for seed := range 10 {
		if c, decided := drafts.Example(seed).Case(); decided {
			if o := p.Check(t.Context(), s, c); o.Status == property.Failed {
				kinds[o.Kind]++
			}
		}
	}
	return kinds
}
