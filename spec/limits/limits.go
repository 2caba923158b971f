// Package limits bounds what files, graphs, runs and adapters' replies may cost.
// docs/check.md says where each limit applies.
//
// The limits belong to the process, like the memory that they protect.
package limits

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
	"time"
)

// ErrPassed refuses input that is past a limit. It is spec.ErrLimit.
var ErrPassed = errors.New("limit passed")

// A Limit is the most that is allowed of one thing.
type Limit struct {
	Name string // errors cite it, and the command line has a flag of this name
	What string // what is counted, to follow "more than" and a number

	initial, ceiling int
	chosen           atomic.Int64 // 0 until Set
}

// The limits. Their ceilings keep indices within 32 bits, and recursion within
// Go's stack.
var (
	FileMiB      = &Limit{Name: "max-file", What: "MiB in a file or message", initial: 256, ceiling: 2047}
	Nodes        = &Limit{Name: "max-nodes", What: "nodes in a graph and its functions", initial: 1_000_000, ceiling: 1 << 28}
	InlinedNodes = &Limit{Name: "max-inlined-nodes", What: "nodes after inlining", initial: 10_000_000, ceiling: 1 << 28}
	Functions    = &Limit{Name: "max-functions", What: "functions in a library", initial: 10_000, ceiling: 200_000}
	AttrDepth    = &Limit{Name: "max-attr-depth", What: "levels of attr values", initial: 100, ceiling: 20_000}
	Elements     = &Limit{Name: "max-elements", What: "elements in a tensor", initial: 1 << 26, ceiling: 1<<31 - 2}
	CallDepth    = &Limit{Name: "max-call-depth", What: "levels of calls", initial: 10_000, ceiling: 200_000}
	MemoryMiB    = &Limit{Name: "memory", What: "MiB of memory for a run, a decoded file or an adapter", initial: 4096, ceiling: 1 << 30}
)

// DefaultTimeout is how long an implementation may take over one request, unless its
// caller says otherwise.
const DefaultTimeout = 5 * time.Second

// All lists every limit.
var All = []*Limit{FileMiB, Nodes, InlinedNodes, Functions, AttrDepth, Elements, CallDepth, MemoryMiB}

// Get returns the limit.
func (l *Limit) Get() int { return cmp.Or(int(l.chosen.Load()), l.initial) }

// Set changes the limit for the whole process. It is safe for concurrent use.
func (l *Limit) Set(most int) error {
	if most < 1 || most > l.ceiling {
		return fmt.Errorf("%s must be from 1 to %d", l.Name, l.ceiling)
	}
	l.chosen.Store(int64(most))
	return nil
}

// Check returns an ErrPassed if count is past the limit.
func (l *Limit) Check(count int) error {
	if count > l.Get() {
		return l.Passed()
	}
	return nil
}

// CheckBytes is Check for a limit in MiB.
func (l *Limit) CheckBytes(count int) error { return l.Check((count + 1<<20 - 1) >> 20) }

// Passed returns the ErrPassed that names l.
func (l *Limit) Passed() error {
	err := passedError{l, l.Get()}
	if err.most < l.initial {
		tellWatches(err)
	}
	return err
}

// Caused reports whether err says that l was passed.
func (l *Limit) Caused(err error) bool {
	passed, ok := errors.AsType[passedError](err)
	return ok && passed.limit == l
}

type passedError struct {
	limit *Limit
	most  int
}

func (e passedError) Error() string {
	return fmt.Sprintf("%v: more than %d %s (--%s)", ErrPassed, e.most, e.limit.What, e.limit.Name)
}

func (passedError) Unwrap() error { return ErrPassed }
