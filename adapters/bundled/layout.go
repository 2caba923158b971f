package bundled

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A layout says where the parts of one adapter are installed.
type layout struct {
	root    string
	env     string // the conda environment
	pins    string // the packages of env; written last, so it marks env as whole
	bin     string
	program string // in bin, named after all that it is built from
}

func (a Adapter) layout() (layout, error) {
	cache, err := cacheDir()
	if err != nil {
		return layout{}, err
	}
	fingerprint, err := a.fingerprint()
	if err != nil {
		return layout{}, err
	}
	root := filepath.Join(cache, "adapters", a.Name)
	return layout{
		root:    root,
		env:     filepath.Join(root, "env"),
		pins:    filepath.Join(root, "env", "conform-pins.txt"),
		bin:     filepath.Join(root, "bin"),
		program: filepath.Join(root, "bin", a.Name+"-"+fingerprint),
	}, nil
}

func cacheDir() (string, error) {
	if dir := os.Getenv("CONFORM_CACHE"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set CONFORM_CACHE to a folder for the adapters", err)
	}
	return filepath.Join(dir, "conform"), nil
}

func (a Adapter) fingerprint() (string, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q", a.packages, a.builder.settings())
	err := fs.WalkDir(a.sources, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(a.sources, path)
		fmt.Fprintf(hash, "%q %q", path, text)
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)[:6]), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
