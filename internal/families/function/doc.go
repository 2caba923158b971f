// Package function draws FunctionDefs, sound and malformed, with their variants and instantiations, and
// scripts of calls on a call frame or a library.
package function
