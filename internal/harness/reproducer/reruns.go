package reproducer

// The scripts of a case with several runs of one graph.

import (
	"fmt"
	"strings"

	"github.com/tfconform/conform/internal/core/repro"
)

// Series returns each run of the case, as the templates take a case.
func (c cxxCase) Series() (runs []cxxCase) {
	for _, run := range c.Runs() {
		runs = append(runs, cxxCase{&Fault{Case: run}})
	}
	return runs
}

// isOfSeries reports whether the fault takes several runs.
func (f *Fault) isOfSeries() bool { return f.Found.Reproducer == repro.Reruns }

// IsPrepared reports whether the driver can prepare a graph for several runs.
func (p pythonRun) IsPrepared() bool { return strings.Contains(p.Driver, "\ndef prepared(") }

// priorSteps lists the runs that come before the case's own.
func (i issue) priorSteps() (lines string) {
	for k, run := range i.Runs()[:len(i.Prior)] {
		prior := issue{Fault: &Fault{Case: run}}
		wanted := prior.Wanted()
		if wanted == "" {
			wanted = run.Error.String() + "\n"
		}
		lines += fmt.Sprintf("# run %d\n%s# which must give\n%s\n", k+1, prior.Step(), wanted)
	}
	if lines != "" {
		lines += "# the last run\n"
	}
	return lines
}
