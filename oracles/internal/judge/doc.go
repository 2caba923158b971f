// Package judge holds the steps that the checks of several components share.
package judge
