// Package oracles lists the properties: what is generated, and what must hold of an implementation.
// Each component has its own in a package below. None of them imports the reference.
package oracles
