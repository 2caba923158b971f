// Package op draws calls of primitive ops from tables of rows: stateless ops alone, scripts on lists and
// other containers, and the calls whose gradients are checked.
package op
