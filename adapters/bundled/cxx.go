package bundled

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
)

// maxCompilers bounds memory: one compiler takes about 1 GiB on TensorFlow's headers.
const maxCompilers = 4

// A cxxBuilder builds src/*.cc together with the protocol's messages. Its tools
// run in a folder beside env, so every path is relative and none has a space.
type cxxBuilder struct {
	protocol          map[string]string // the text of each .proto file
	protoImports      string            // the folder that holds their other imports
	compileFlags      []string
	linkFlags         []string
	optionalLibraries string // a pattern in env/lib; only those that are used are linked
}

func (b cxxBuilder) settings() string { return fmt.Sprintf("%q", b) }

func (cxxBuilder) check() error {
	_, err := findCompiler()
	return err
}

func (b cxxBuilder) build(ctx context.Context, at layout) (string, error) {
	dir := at.build
	compiler, err := findCompiler()
	if err != nil {
		return "", err
	}
	if err := b.generateMessages(ctx, dir); err != nil {
		return "", err
	}
	objects, err := b.compile(ctx, at, compiler)
	if err != nil {
		return "", err
	}
	return b.link(ctx, dir, compiler, objects)
}

func (cxxBuilder) needsEnvWithOwnBuild() bool { return true }

// command has the loader take the user's libraries first. They then stand for
// the pinned ones of the same names, which the program's RPATH would find.
func (cxxBuilder) command(at layout, ownBuild string) ([]string, error) {
	if ownBuild == "" {
		return []string{at.program}, nil
	}
	if strings.ContainsAny(ownBuild, " :") {
		return nil, fmt.Errorf("the loader cannot use %q, which has a space or a colon; give a link to it", ownBuild)
	}
	var libraries []string
	for _, name := range tensorflowLibraries {
		library := filepath.Join(ownBuild, name)
		if !exists(library) {
			return nil, fmt.Errorf("%s lacks %s; name the folder that holds the libraries", ownBuild, name)
		}
		libraries = append(libraries, library)
	}
	return []string{"env", "LD_PRELOAD=" + strings.Join(libraries, ":"), at.program}, nil
}

func (b cxxBuilder) link(ctx context.Context, dir string, compiler, objects []string) (string, error) {
	libraries, err := fs.Glob(os.DirFS(filepath.Join(dir, "../env/lib")), b.optionalLibraries)
	if err != nil {
		return "", err
	}
	optional := []string{"-Wl,--as-needed"}
	for _, library := range libraries {
		optional = append(optional, "../env/lib/"+library)
	}
	const program = "adapter"
	return filepath.Join(dir, program), run(ctx, dir, compiler, []string{"-o", program}, objects, b.linkFlags, optional)
}

func (b cxxBuilder) generateMessages(ctx context.Context, dir string) error {
	protoc := []string{"../env/bin/protoc", "-I.", "-I" + b.protoImports, "--cpp_out=src"}
	for name, text := range b.protocol {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return err
		}
		protoc = append(protoc, name)
	}
	return run(ctx, dir, protoc)
}

// compile compiles the units that have no object from an earlier build.
func (b cxxBuilder) compile(ctx context.Context, at layout, compiler []string) (objects []string, err error) {
	dir := at.build
	if err := os.MkdirAll(at.objects, 0o755); err != nil {
		return nil, err
	}
	units, err := fs.Glob(os.DirFS(dir), "src/*.cc")
	if err != nil {
		return nil, err
	}
	warnings := []string{"-Wall"}
	// Elsewhere a newer compiler's warning must not stop an installation.
	if os.Getenv("CI") != "" {
		warnings = append(warnings, "-Werror")
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(min(runtime.GOMAXPROCS(0), maxCompilers))
	for _, unit := range units {
		name, err := objectName(dir, unit, slices.Concat(compiler, b.compileFlags))
		if err != nil {
			return nil, errors.Join(err, group.Wait())
		}
		object := filepath.Join(at.objects, name)
		objects = append(objects, object)
		if exists(object) {
			continue
		}
		group.Go(func() error {
			if err := run(ctx, dir, compiler, b.compileFlags, warnings, []string{"-c", unit, "-o", name}); err != nil {
				return err
			}
			return os.Rename(filepath.Join(dir, name), object)
		})
	}
	return objects, group.Wait()
}

func findCompiler() ([]string, error) {
	cxx := strings.TrimSpace(os.Getenv("CXX"))
	if cxx == "" {
		if path, ok := firstOnPath("g++", "c++"); ok {
			return []string{path}, nil
		}
		return nil, errors.New("neither g++ nor c++ is on PATH; install a C++17 compiler (the package g++ or gcc-c++) or set CXX")
	}
	// CXX is either a path, which may have spaces, or a command such as "ccache g++".
	for _, argv := range [][]string{{cxx}, strings.Fields(cxx)} {
		if path, ok := firstOnPath(argv[0]); ok {
			return append([]string{path}, argv[1:]...), nil
		}
	}
	return nil, fmt.Errorf("CXX is %q, which is not a program; set it to a C++17 compiler or unset it", cxx)
}
