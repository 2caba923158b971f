// Package dataset holds the properties of datasets and their functions.
package dataset
