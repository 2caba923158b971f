// Package workerpb holds the messages that a worker exchanges over gRPC.
package workerpb
