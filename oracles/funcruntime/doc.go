// Package funcruntime holds the properties of the function runtime, local and distributed.
package funcruntime
