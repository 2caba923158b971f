package function

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tfconform/conform/spec"
)

// A SyntaxError says where a declaration of an argument or an attr goes wrong.
// It comes wrapped in an InvalidArgument; get it with errors.As.
type SyntaxError struct {
	Text   string // the whole declaration
	Column int    // in characters, from 1
	Cause  string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("%q, column %d: %s", e.Text, e.Column, e.Cause)
}

// A scanner reads the tokens of one declaration and skips the space after each.
// It keeps its first error, after which it is at the end.
type scanner struct {
	text string
	at   int
	err  error
}

const spaces = " \t\n\v\f\r"

func (s *scanner) rest() string { return s.text[s.at:] }

func (s *scanner) failAt(at int, format string, args ...any) {
	if s.err == nil {
		err := &SyntaxError{s.text, utf8.RuneCountInString(s.text[:at]) + 1, fmt.Sprintf(format, args...)}
		s.err = &spec.Error{Code: spec.InvalidArgument, Cause: err.Error(), Err: err}
	}
	s.at = len(s.text)
}

func (s *scanner) take(length int) string {
	token := s.rest()[:length]
	s.at = len(s.text) - len(strings.TrimLeft(s.rest()[length:], spaces))
	return token
}

func (s *scanner) accept(token string) bool {
	found := strings.HasPrefix(s.rest(), token)
	if found {
		s.take(len(token))
	}
	return found
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.failAt(s.at, "expected %q", token)
	}
}

// acceptCall reads a word with an opening parenthesis, or nothing.
func (s *scanner) acceptCall(word string) bool {
	start := s.at
	if s.accept(word) && s.accept("(") {
		return true
	}
	s.at = start
	return false
}

func (s *scanner) end() error {
	if s.rest() != "" {
		s.failAt(s.at, "expected the end")
	}
	return s.err
}

func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }

// word reads a letter, then letters, digits and underscores.
func (s *scanner) word(what string) (word string, at int) {
	rest, length := s.rest(), 0
	for length < len(rest) && (isLetter(rest[length]) || length > 0 && (isDigit(rest[length]) || rest[length] == '_')) {
		length++
	}
	if at = s.at; length == 0 {
		s.failAt(at, "expected %s", what)
	}
	return s.take(length), at
}

// integer reads digits, perhaps after a minus sign.
func (s *scanner) integer() string {
	return s.take(len(s.rest()) - len(strings.TrimLeft(strings.TrimPrefix(s.rest(), "-"), "0123456789")))
}

func (s *scanner) atQuote() bool {
	return strings.HasPrefix(s.rest(), `"`) || strings.HasPrefix(s.rest(), "'")
}

// quoted reads a string with its quotes, and leaves its escapes as they are.
func (s *scanner) quoted() string {
	rest := s.rest()
	for i := 1; s.atQuote() && i < len(rest); i++ {
		switch rest[i] {
		case '\\':
			i++
		case rest[0]:
			return s.take(i + 1)
		}
	}
	s.failAt(s.at, "expected a string in quotes")
	return ""
}
