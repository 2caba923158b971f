// Package execution holds the properties of running graphs and single ops.
package execution
