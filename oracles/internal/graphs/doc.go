// Package graphs looks up the nodes and functions of a GraphDef.
package graphs
