// Package ops holds the signatures of TensorFlow's primitive ops, and reads
// signatures of ops and functions alike.
package ops

import (
	_ "embed"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/pb"
)

// The table is an OpList written by internal/cmd/opgen.
//
//go:embed ops.binpb
var table []byte

// index reads only the names; a signature is decoded when it is first wanted.
var index = sync.OnceValue(func() map[string]func() *Signature {
	byName := make(map[string]func() *Signature, 2048)
	for rest := table; len(rest) > 0; {
		var entry []byte
		entry, rest = firstField(rest)
		name, _ := firstField(entry)
		byName[string(name)] = sync.OnceValue(func() *Signature { return decode(entry) })
	}
	return byName
})

func firstField(message []byte) (value, rest []byte) {
	_, _, tagSize := protowire.ConsumeTag(message)
	value, size := protowire.ConsumeBytes(message[tagSize:])
	return value, message[tagSize+size:]
}

func decode(entry []byte) *Signature {
	def := &pb.OpDef{}
	if err := proto.Unmarshal(entry, def); err != nil {
		panic("ops: the embedded table is damaged: " + err.Error())
	}
	signature, err := NewSignature(def)
	if err != nil {
		panic("ops: the embedded table is damaged: " + err.Error())
	}
	return signature
}

// Lookup returns the signature of a primitive op, TensorFlow's or a registered
// one, or nil if there is none.
func Lookup(name string) *Signature {
	if name == "" {
		return nil
	}
	slot := &inUse[(len(name)*131+int(name[0])*31+int(name[len(name)/2])*7+int(name[len(name)-1]))%len(inUse)]
	held := slot.Load()
	if held != nil && held.Def.Name == name {
		return held
	}
	decoded, ok := index()[name]
	if !ok {
		return lookupRegistered(name)
	}
	if held == nil {
		slot.Store(decoded())
	}
	return decoded()
}

// inUse is a short cut past the index, for a process meets few ops and meets them
// often. A slot stays with the first op that comes to it.
var inUse [1024]atomic.Pointer[Signature]

// Names returns the names of TensorFlow's ops, sorted.
func Names() []string { return slices.Sorted(maps.Keys(index())) }
