// Package property says what a property is, what it is checked on, and how a check ends.
package property
