// Package library holds the properties of function libraries and call frames.
package library
