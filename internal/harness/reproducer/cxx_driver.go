package reproducer

// Takes from the driver of TensorFlow's adapter, the headers that speak only TensorFlow's own API.

import (
	"io/fs"
	"regexp"
	"strings"

	"github.com/tfconform/conform/adapters"
)

func driverHeader(name string) string {
	// A name that is not there leaves a program that does not compile, as a test would show.
	text, _ := fs.ReadFile(adapters.BundledSources(tensorFlow), "src/driver/"+name)
	return strings.TrimPrefix(string(text), "#pragma once\n")
}

// The headers include each other without a folder.
var driverInclude = regexp.MustCompile(`(?m)^#include "(?:driver/)?(\w+\.h)"\n`)

// withDriver puts the headers that code includes in front of it, each once and after those that it includes.
func withDriver(code string) string {
	var pasted strings.Builder
	isPasted := map[string]bool{}
	var paste func(code string)
	paste = func(code string) {
		for _, include := range driverInclude.FindAllStringSubmatch(code, -1) {
			if name := include[1]; !isPasted[name] {
				isPasted[name] = true
				paste(driverHeader(name))
			}
		}
		pasted.WriteString(driverInclude.ReplaceAllString(code, ""))
	}
	paste(code)
	return pasted.String()
}

// oracleConfig returns the adapter's ConfigProto as text.
func oracleConfig() string {
	_, text, _ := strings.Cut(driverHeader("configuration.h"), `kOracleConfig[] = R"pb(`)
	text, _, _ = strings.Cut(text, `)pb"`)
	return text
}
