// Package lowering holds the properties of lowering If, While, Case and calls.
package lowering
