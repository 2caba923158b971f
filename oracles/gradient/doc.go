// Package gradient holds the properties of gradients, tapes and exclusions.
package gradient
