// Package function holds the properties of function definitions: equality, hashes, keys and instantiation.
package function
