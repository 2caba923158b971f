// Package feature names what occurs in a graph case.
package feature
