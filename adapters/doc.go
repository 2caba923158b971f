// Package adapters connects the harness to implementations in other processes.
//
// An adapter is a program that speaks package protocol on its standard input
// and output. A [Host] presents one as the interfaces of package spec, and
// [Serve] turns an implementation of those interfaces into one.
package adapters
