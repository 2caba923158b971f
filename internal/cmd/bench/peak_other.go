//go:build !linux

package main

import "fmt"

func ownPeak() (int64, error) { return 0, fmt.Errorf("%w memory except on Linux", errMachine) }

func childrensPeak() (int64, error) { return ownPeak() }
