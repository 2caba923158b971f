package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
)

// ownPeak does not ask getrusage, which counts the peak of the parent too.
func ownPeak() (bytes int64, err error) {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		return 0, err
	}
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, err = fmt.Sscan(peak, &kibibytes)
	return kibibytes << 10, err
}

// childrensPeak returns that of the largest child that has ended.
func childrensPeak() (bytes int64, err error) {
	var usage syscall.Rusage
	err = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage)
	return int64(usage.Maxrss) << 10, err //nolint:unconvert // it has 32 bits on some machines
}
