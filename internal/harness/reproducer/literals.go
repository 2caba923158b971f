package reproducer

// What all languages share in writing data. Users' text appears in a script only
// inside literals, and only as printable ASCII.

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/spec"
)

// quote writes bytes as C++, Python and protobuf's text format all read them. The
// result cannot end a raw string of either language.
func quote(text string) string {
	var quoted strings.Builder
	for i, c := range []byte(text) {
		switch {
		case c == '"' || c == '\\':
			quoted.Write([]byte{'\\', c})
		case c < ' ' || c > '~' || c == '\'' || strings.HasPrefix(text[i:], ")pb"):
			fmt.Fprintf(&quoted, `\%03o`, c)
		default:
			quoted.WriteByte(c)
		}
	}
	return `"` + quoted.String() + `"`
}

var quotedString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// textOf returns m in the text format, or false if text would lose something.
func textOf(m proto.Message) (string, bool) {
	text, isWhole := load.FormatExactly(m)
	return quotedString.ReplaceAllStringFunc(string(text), func(match string) string {
		value, _ := strconv.Unquote(match) // the text format escapes as Go does
		return quote(value)
	}), isWhole
}

func wireOf(m proto.Message) []byte {
	wire, _ := proto.MarshalOptions{Deterministic: true}.Marshal(m) // whole even if a string is not UTF-8
	return wire
}

// A spelling is how a language writes the elements of tensors.
type spelling struct {
	yes, no, nan, infinity string
	text                   func(string) string
}

func (s spelling) elements(t spec.Tensor) []string {
	values := reflect.ValueOf(t.Elements())
	written := make([]string, values.Len())
	for i := range written {
		switch v := values.Index(i); {
		case v.Kind() == reflect.String:
			written[i] = s.text(v.String())
		case v.Kind() == reflect.Bool:
			written[i] = map[bool]string{true: s.yes, false: s.no}[v.Bool()]
		case v.CanFloat():
			written[i] = s.float(v.Float(), v.Type().Bits())
		default:
			written[i] = fmt.Sprint(v)
		}
	}
	return written
}

func (s spelling) float(v float64, bits int) string {
	text := strconv.FormatFloat(v, 'g', -1, bits)
	// A script reads a double and then rounds it, which for a few floats gives a neighbour.
	if read, _ := strconv.ParseFloat(text, 64); bits == 32 && float64(float32(read)) != v {
		text = strconv.FormatFloat(v, 'g', -1, 64)
	}
	switch {
	case math.IsNaN(v):
		return s.nan
	case math.IsInf(v, 0):
		return strings.TrimPrefix(text[:1], "+") + s.infinity
	case !strings.ContainsAny(text, ".e"):
		return text + ".0"
	}
	return text
}

// boundList writes a bound's numbers, in a form that all the languages read.
func boundList(bound spec.Bound) string {
	return listOf(bound, func(v float64) string { return spelling{}.float(v, 64) })
}

// boundsOf writes a list for each of a case's wants. That of an exact one is empty.
func boundsOf(c *corpus.Case) string {
	lists := make([]string, len(c.Want))
	for i := range lists {
		lists[i] = "[" + boundList(c.Bound(i)) + "]"
	}
	return "[" + strings.Join(lists, ", ") + "]"
}

// listOf writes each element and puts commas between them.
func listOf[E any](elements []E, write func(E) string) string {
	written := make([]string, len(elements))
	for i, element := range elements {
		written[i] = write(element)
	}
	return strings.Join(written, ", ")
}

func sortedKeys[V any](entries map[string]V) []string { return slices.Sorted(maps.Keys(entries)) }
