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
	env     string // the conda environment, which may be in another adapter's folder
	pins    string // the packages of env; written last, so it marks env as whole
	lock    string
	build   string // exists only during a build
	objects string // compiled files, kept for later builds on the same env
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
	env := filepath.Join(cache, "adapters", a.env.owner, "env")
	return layout{
		env:     env,
		pins:    filepath.Join(env, "conform-pins.txt"),
		lock:    filepath.Join(root, "lock"),
		build:   filepath.Join(root, "build"),
		objects: filepath.Join(filepath.Dir(env), "objects"),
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
	digest, err := digestFiles(a.sources, fmt.Sprintf("%q %q", a.env.packages, a.builder.settings()))
	return fmt.Sprintf("%x", digest[:6]), err
}

func digestFiles(files fs.FS, settings string) ([]byte, error) {
	hash := sha256.New()
	fmt.Fprint(hash, settings)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(files, path)
		fmt.Fprintf(hash, "%q %q", path, text)
		return err
	})
	return hash.Sum(nil), err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
