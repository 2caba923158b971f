package load_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfconform/conform/internal/core/load"
)

func TestAReplacedFileKeepsItsModeUnderTheLongestName(t *testing.T) {
	path := filepath.Join(t.TempDir(), strings.Repeat("a", 255))
	if err := load.WriteFile(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod(path, 0o666); err != nil {
		t.Fatal(err)
	}
	if err := load.WriteFile(path, []byte("newer")); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode() != 0o666 || info.Size() != 5 {
		t.Errorf("the file is %v, %v", info, err)
	}
}
