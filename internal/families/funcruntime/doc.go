// Package funcruntime draws scripts of calls on a function runtime, with the library of functions that they run.
package funcruntime
