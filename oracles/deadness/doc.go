// Package deadness holds the properties of deadness analysis.
package deadness
