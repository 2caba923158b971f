package triage

// The one place that reads an implementation's text. It names a site, and chooses no verdict.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tfconform/conform/internal/core/fail"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec/ops"
)

// siteInWords returns the blanked message of an error, or the failed check or top frame of a
// crash. It is empty if there is none.
func siteInWords(o property.Outcome) string {
	switch o.Symptom {
	case fail.Fails, fail.Refuses:
		return errorSite(o.Words)
	case fail.Crashes:
		return crashSite(o.Words)
	}
	return ""
}

// errorSite leaves out the later lines, which mostly say how the error was passed on. That varies
// with the graph around its node.
func errorSite(message string) string {
	const fewestWords = 3
	first, _, _ := strings.Cut(message, "\n")
	if site := blanked(first); len(strings.Fields(site)) >= fewestWords {
		return site
	}
	return blanked(message)
}

var (
	// failedCheck takes in the source line, since little of a condition is left once it is blanked.
	failedCheck = regexp.MustCompile(`(?:\w+\.\w+:\d+\] )?(?:Check failed|Assertion|what\(\)|panicked at)\b.*`)
	goPanic     = regexp.MustCompile(`(?:panic|fatal error): .*`)
	// goFrame matches a frame outside the standard library, whose import paths have no dot.
	goFrame = regexp.MustCompile(`(?m)^((?:main|[\w-]+\.[\w.-]+/[\w./-]+)\.\S+)\(.*\)$`)
)

func crashSite(text string) string {
	if checks := failedCheck.FindAllString(text, -1); checks != nil {
		return blanked(checks[len(checks)-1])
	}
	// The frames above the last panic only pass it on.
	frame := goFrame.FindStringSubmatch(text[max(0, strings.LastIndex(text, "\npanic(")):])
	if frame == nil {
		return ""
	}
	return blanked(goPanic.FindString(text)) + " in " + frame[1]
}

const blank = "_"

var (
	enclosed   = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"|\[[^\[\]]*\]|\{[^{}]*\}|<[^<>]*>|\([^()]*\)`)
	clauseEnd  = regexp.MustCompile(`:\s|\n`)
	plainWord  = regexp.MustCompile(`^(?:a|[A-Za-z][A-Za-z'-]+)$`)
	sourceLine = regexp.MustCompile(`\w+\.(?:c|cc|cpp|h|hpp|go|rs):\d+$`)
	dtypeWord  = regexp.MustCompile(`^(?:bool|half|float|double|string|variant|resource|true|false|NaN)$`)
)

// blanked returns a message without the names, numbers, dtypes and shapes of its case, and
// without the clauses that only say where it arose, such as `node "x"`.
func blanked(message string) string {
	const longestRead, longest = 4000, 300
	message = fmt.Sprintf("%.*s", longestRead, message)
	for before := ""; before != message; {
		before, message = message, enclosed.ReplaceAllString(message, " "+blank+" ")
	}
	var all, telling []string
	for _, clause := range clauseEnd.Split(message, -1) {
		words := blankedWords(clause)
		text := strings.Join(words, " ")
		if len(words) == 0 || slices.Contains(all, text) {
			continue
		}
		all = append(all, text)
		if isPlace := len(words) <= 4 && words[len(words)-1] == blank; !isPlace {
			telling = append(telling, text)
		}
	}
	if telling == nil {
		telling = all[max(0, len(all)-1):]
	}
	return strings.Trim(fmt.Sprintf("%.*s", longest, strings.Join(telling, ": ")), blank+" ")
}

func blankedWords(clause string) (words []string) {
	for word := range strings.FieldsSeq(clause) {
		word = strings.Trim(word, ".,;:'`]")
		if line := sourceLine.FindString(word); line != "" {
			word = line
		} else if !plainWord.MatchString(word) || dtypeWord.MatchString(word) || ops.Lookup(word) != nil {
			word = blank
		}
		if word != blank || len(words) == 0 || words[len(words)-1] != blank {
			words = append(words, word)
		}
	}
	return words
}
