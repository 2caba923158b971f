package adapters

import (
	"io"
	"os"
	"syscall"
	"unsafe"
)

// quiet returns an end of a pipe whose calls are not announced to Go's scheduler, as
// none can block. Each announcement by a process that was idle sets the scheduler's monitor
// polling, which came to a tenth of the host's CPU time.
func quiet(pipe *os.File) io.ReadWriter {
	conn, err := pipe.SyscallConn()
	if err != nil {
		return pipe
	}
	return quietPipe{conn}
}

type quietPipe struct{ conn syscall.RawConn }

func (p quietPipe) Read(buffer []byte) (int, error) {
	n, err := transfer(p.conn.Read, syscall.SYS_READ, buffer)
	if n == 0 && err == nil && len(buffer) > 0 {
		err = io.EOF
	}
	return n, err
}

func (p quietPipe) Write(data []byte) (written int, err error) {
	for written < len(data) && err == nil {
		var n int
		n, err = transfer(p.conn.Write, syscall.SYS_WRITE, data[written:])
		written += n
	}
	return written, err
}

// transfer makes one call, as soon as the pipe is ready for it.
func transfer(whenReady func(func(fd uintptr) bool) error, call uintptr, data []byte) (int, error) {
	var n uintptr
	var errno syscall.Errno
	err := whenReady(func(fd uintptr) bool {
		for errno = syscall.EINTR; errno == syscall.EINTR; {
			n, _, errno = syscall.RawSyscall(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
		}
		return errno != syscall.EAGAIN
	})
	switch {
	case err != nil:
		return 0, err
	case errno != 0:
		return 0, errno
	}
	return int(n), nil
}
