// Package program draws typed programs of arithmetic and control flow, and renders them as graphs.
// It also spoils, reschedules and reduces such graphs.
package program
