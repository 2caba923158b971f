package reproducer

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"text/template"
	"unicode/utf16"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

var importLine = regexp.MustCompile(`(?m)^import (?:(?:\* as )?(.*) from )?('.*');$`)

func nodeScript(f *Fault, driver, errorPattern string) (*Script, error) {
	if f.isOfSeries() {
		return nil, noScript("several runs on %s", f.Bundled)
	}
	// Before a static import fails, no handler could set the exit status.
	driver = strings.ReplaceAll(importLine.ReplaceAllString(driver, "const $1 = await import($2);"), "const  = ", "")
	text, err := render("run.mjs.tmpl", struct {
		*Fault
		Driver, ErrorPattern string
	}{f, driver, errorPattern})
	return &Script{text, node}, err
}

var nodeFuncs = template.FuncMap{"jsString": jsString, "jsTensor": jsTensor, "jsGraph": jsGraph}

var notASCII = regexp.MustCompile(`[^\n -~]`)

func escapeJSON(text []byte) string {
	return notASCII.ReplaceAllStringFunc(string(text), func(letter string) (escaped string) {
		for _, unit := range utf16.Encode([]rune(letter)) {
			escaped += fmt.Sprintf(`\u%04x`, unit)
		}
		return escaped
	})
}

func jsString(text string) string {
	quoted, _ := json.Marshal(text) // every string has a form
	return escapeJSON(quoted)
}

// The driver takes a string with one character for each byte.
var jsSpelling = spelling{"true", "false", "NaN", "Infinity", func(text string) string {
	letters := make([]rune, len(text))
	for i, c := range []byte(text) {
		letters[i] = rune(c)
	}
	return jsString(string(letters))
}}

func jsTensor(t spec.Tensor) string {
	if t.IsDead() {
		return "null"
	}
	return fmt.Sprintf("{ dtype: '%s', shape: [%s], values: [%s] }",
		spec.DTypeName(t.DType()), listOf(t.Shape(), strconv.Itoa), strings.Join(jsSpelling.elements(t), ", "))
}

// Neither can be inside a string, where a quote has a backslash before it.
var nodeStart = regexp.MustCompile(`([\[,])(\{"(?:signature":|name":"(?:[^"\\]|\\.)*","op":))`)

// jsGraph writes a node on each line.
func jsGraph(g *pb.GraphDef) (string, error) {
	text, err := protojson.Marshal(g)
	if err != nil {
		return "", noScript("a graph that JSON cannot hold")
	}
	var compact bytes.Buffer
	err = json.Compact(&compact, text)
	return nodeStart.ReplaceAllString(escapeJSON(compact.Bytes()), "$1\n  $2"), err
}
