package known

import (
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// lock waits until no other process is writing the file at path. The lock is a file beside
// it, which unlock removes, so that it does not end up in the user's repository.
func lock(path string) (unlock func(), err error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	name := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".conform-lock")
	for {
		held := flock.New(name)
		if err := held.Lock(); err != nil {
			return nil, err
		}
		locked, err := held.Stat()
		if err != nil {
			_ = held.Close() // only a lock
			return nil, err
		}
		// The process before may have removed the file that this one was waiting for.
		if current, err := os.Stat(name); err == nil && os.SameFile(locked, current) {
			return func() {
				_ = os.Remove(name) // one that stays is used again
				_ = held.Close()
			}, nil
		}
		_ = held.Close()
	}
}
