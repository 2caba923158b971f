// Package implementations opens the implementation that a command line names.
package implementations

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/adapters/bundled"
	"github.com/tfconform/conform/impl/complete"
)

// Reference is the name of the implementation in this module.
const Reference = "reference"

// ErrUnknown reports a name that no implementation has.
var ErrUnknown = errors.New("unknown implementation")

// Names lists the implementations that can be named.
func Names() []string {
	names := []string{Reference}
	for _, adapter := range bundled.All() {
		names = append(names, adapter.Name)
	}
	return names
}

// Check returns ErrUnknown unless Names lists name.
func Check(name string) error {
	if slices.Contains(Names(), name) {
		return nil
	}
	return fmt.Errorf("%w %q; the names are %s, and an adapter of your own goes after --adapter",
		ErrUnknown, name, strings.Join(Names(), ", "))
}

// Open starts an adapter's shell command if there is one, and else the named
// implementation. Call release when done.
func Open(ctx context.Context, name, command string, opts adapters.Options) (implementation any, release func(), err error) {
	argv := adapters.Shell(command)
	if command == "" {
		if name == Reference {
			return complete.Reference{}, func() {}, nil
		}
		adapter, ok := bundled.Lookup(name)
		if !ok {
			return nil, nil, Check(name)
		}
		if argv, err = adapter.Command(); err != nil {
			return nil, nil, err
		}
		if opts.Companion, err = adapter.Companion(); err != nil {
			return nil, nil, err
		}
		opts.StartTimeout = bundled.StartTimeout
	}
	host, err := adapters.Start(ctx, argv, opts)
	if err != nil {
		return nil, nil, err
	}
	return host, func() { _ = host.Close() }, nil // the results are in; nothing hangs on how it ends
}
