package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/tfconform/conform/spec/limits"
)

// ErrUnknownField refuses a field of a text file that this version does not know.
var ErrUnknownField = errors.New("it is misspelt, or newer than this version of conform")

var textPosition = regexp.MustCompile(`^proto:[\s\x{a0}]*(?:syntax error )?\(line (\d+):(\d+)\)`)

// unmarshalText may change text.
func unmarshalText(text []byte, into proto.Message, opts Options) error {
	negativeNaNs, err := prepareText(text)
	if err != nil {
		return err
	}
	parser := prototext.UnmarshalOptions{
		DiscardUnknown: opts.SkipUnknownFields, RecursionLimit: 2 * limits.MessageDepth(),
	}
	err = parser.Unmarshal(text, into)
	if err == nil && len(negativeNaNs) > 0 {
		err = restoreSigns(parser, text, negativeNaNs, into)
	}
	if err == nil {
		return limits.CheckDecoded(into, limits.Nodes)
	}
	message := fmt.Sprintf("%.300s", textPosition.ReplaceAllString(err.Error(), "line $1, column $2"))
	switch {
	case !textPosition.MatchString(err.Error()) && strings.HasSuffix(message, "unexpected EOF"):
		return fmt.Errorf("line %d: the text is cut short, or lacks a closing brace or quote", lineAt(text, len(bytes.TrimRight(text, "\r\n"))))
	case strings.Contains(message, ": unknown field: "):
		return fmt.Errorf("%s: %w", message, ErrUnknownField)
	}
	return errors.New(message)
}

// prepareText does what the parser cannot. It bounds the number and the depth of
// messages, the skipped ones too. It ends a line at a lone CR, lest a comment swallow the
// nodes after it. It blanks the sign of each "-nan", which C++ writes, and returns where they were.
func prepareText(text []byte) (negativeNaNs []int, _ error) {
	depth, messages := 0, 0
	for at := 0; at < len(text); at++ {
		switch c := text[at]; c {
		case '#':
			for at+1 < len(text) && text[at+1] != '\n' && text[at+1] != '\r' {
				at++
			}
		case '\r':
			if at+1 == len(text) || text[at+1] != '\n' {
				text[at] = '\n'
			}
		case '"', '\'':
			for at++; at < len(text) && text[at] != c && text[at] != '\n'; at++ {
				if text[at] == '\\' {
					at++
				}
			}
		case '-':
			if bytes.EqualFold(text[at:min(at+4, len(text))], []byte("-nan")) {
				text[at], negativeNaNs = ' ', append(negativeNaNs, at)
			}
		case '}', '>':
			depth--
		case '{', '<':
			var tooDeep error
			if depth, messages = depth+1, messages+1; depth > limits.MessageDepth() {
				tooDeep = limits.AttrDepth.Passed()
			}
			if err := cmp.Or(tooDeep, limits.CheckMessages(messages)); err != nil {
				return nil, fmt.Errorf("line %d: %w", lineAt(text, at), err)
			}
		}
	}
	return negativeNaNs, nil
}

func lineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(max(offset, 0), len(text))], []byte("\n"))
}
