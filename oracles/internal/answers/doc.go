// Package answers makes cases of programs and runs, with the answers that the model gives.
package answers
