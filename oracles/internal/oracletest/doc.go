// Package oracletest serves the tests of the properties.
package oracletest
