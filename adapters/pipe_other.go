//go:build !linux

package adapters

import (
	"io"
	"os"
)

func quiet(pipe *os.File) io.ReadWriter { return pipe }
