// Package dataset draws pipelines of dataset ops, and the inputs of the dataset utilities.
package dataset
