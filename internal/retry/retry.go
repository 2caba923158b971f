// Package retry lets a caller waive the second attempt that confirms a crash or hang.
package retry

import "context"

type key struct{}

// Waive returns a context under which a crash or hang is reported at its first
// occurrence. It may then be the work of an earlier request or of a busy machine.
func Waive(ctx context.Context) context.Context { return context.WithValue(ctx, key{}, true) }

// IsWaived reports whether ctx comes from Waive.
func IsWaived(ctx context.Context) bool { return ctx.Value(key{}) != nil }
