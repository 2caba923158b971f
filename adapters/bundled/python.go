package bundled

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/spec/protocol"
)

// A pythonBuilder makes a folder that Python runs: the adapter's src, whose
// adapter.py has the function start, and the shared protocol module. The
// environment must provide python, numpy and protobuf.
type pythonBuilder struct{}

// pythonSources is what the adapters in Python share.
var pythonSources = adapters.BundledSources("python")

func (pythonBuilder) check() error { return nil }

func (pythonBuilder) settings() string {
	digest, _ := digestFiles(pythonSources, string(protocolDescriptors())) // embedded files cannot fail
	return fmt.Sprintf("%x", digest)
}

func (pythonBuilder) build(_ context.Context, at layout) (string, error) {
	program := filepath.Join(at.build, "src")
	shared, err := fs.Sub(pythonSources, "src")
	if err != nil {
		return "", err
	}
	if err := os.CopyFS(program, shared); err != nil {
		return "", err
	}
	return program, os.WriteFile(filepath.Join(program, "protocol.binpb"), protocolDescriptors(), 0o644)
}

func (pythonBuilder) needsEnvWithOwnBuild() bool { return false }

func (pythonBuilder) command(at layout, ownBuild string) ([]string, error) {
	if ownBuild == "" {
		// The flags keep PYTHONPATH and the user's packages from replacing the pinned ones.
		return []string{filepath.Join(at.env, "bin", "python"), "-E", "-s", at.program}, nil
	}
	if interpreter, ok := firstOnPath(ownBuild, filepath.Join(ownBuild, "bin", "python")); ok {
		return []string{interpreter, at.program}, nil
	}
	return nil, fmt.Errorf("%s is neither a Python interpreter nor a folder with bin/python", ownBuild)
}

// protocolDescriptors returns a FileDescriptorSet of the protocol, imports first.
func protocolDescriptors() []byte {
	set, seen := &descriptorpb.FileDescriptorSet{}, map[string]bool{}
	var add func(protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		if seen[file.Path()] {
			return
		}
		seen[file.Path()] = true
		for i := range file.Imports().Len() {
			add(file.Imports().Get(i))
		}
		set.File = append(set.File, protodesc.ToFileDescriptorProto(file))
	}
	add((&protocol.Request{}).ProtoReflect().Descriptor().ParentFile())
	wire, _ := proto.MarshalOptions{Deterministic: true}.Marshal(set) // it has no required field to lack
	return wire
}
