package report

import (
	"fmt"
	"math"
	"regexp"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/tfconform/conform/internal/core/shell"
)

var english = message.NewPrinter(language.English)

// Number writes n with a comma between thousands.
func Number(n int) string { return english.Sprint(n) }

// percent rounds a share down, so that only the whole is "100%".
func percent(share float64) string { return fmt.Sprintf("%g%%", math.Floor(1000*share)/10) }

// Count writes so many of a regular noun, such as "1,000 properties".
func Count(n int, noun string) string {
	if stem, endsInY := strings.CutSuffix(noun, "y"); n != 1 && endsInY {
		noun = stem + "ies"
	} else if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// listSome names the first few items.
func listSome(items []string) string {
	const most = 3
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

// oneLine keeps what an implementation says from breaking a table or a list.
func oneLine(text string) string { return strings.Join(strings.Fields(shell.Printable(text)), " ") }

// Besides Markdown's own, these start mentions, references and links on GitHub. An
// underscore within a word starts nothing.
var markup = regexp.MustCompile("[\\\\`*<>\\[\\]&~|$#@!]|\\b_+|_+\\b|:/|www\\.")

// Inline returns text as one line of Markdown that shows just that text.
func Inline(text string) string {
	return markup.ReplaceAllStringFunc(oneLine(text), func(mark string) string {
		if mark[0] == '_' {
			return strings.Repeat(`\_`, len(mark))
		}
		return mark[:len(mark)-1] + `\` + mark[len(mark)-1:]
	})
}
