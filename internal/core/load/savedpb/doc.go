// Package savedpb holds as much of MetaGraphDef and SavedModel as leads to their graphs.
package savedpb
