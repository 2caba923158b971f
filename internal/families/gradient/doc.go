// Package gradient draws functions to differentiate, and renders the runs that ask for their gradients.
package gradient
