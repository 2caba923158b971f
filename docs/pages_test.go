package docs_test

// Reading the manual's pages for their commands and their Go code.

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// A page is one Markdown file.
type page struct {
	name string // from the module's root
	// scripts has the commands of each block, and each one in the prose by itself.
	scripts [][]string
	code    map[string][]string // the blocks of each language
}

var (
	fence        = regexp.MustCompile("(?ms)^ *```(\\w*)\n(.*?)^ *```\n")
	shellComment = regexp.MustCompile(`(^|\s+)#.*`)
	prompted     = regexp.MustCompile(`(?m)^\$ (.*)`)
	// In prose, go is a command only with a package: go test alone names the tool.
	command      = regexp.MustCompile(`^(conform |conform-temporal |\.ci/\w|go \w+ (.* )?(\.|cmd/|PACKAGE))`)
	indentedCode = regexp.MustCompile(`\n\n {4,}\S`)
)

func parsePage(name, text string) page {
	p := page{name: name, code: map[string][]string{}}
	for {
		prose, match := text, fence.FindStringSubmatchIndex(text)
		if match != nil {
			prose = text[:match[0]]
		}
		for _, span := range codeSpans(prose) {
			if span = strings.Join(strings.Fields(span), " "); command.MatchString(span) {
				p.scripts = append(p.scripts, []string{span})
			}
		}
		if match == nil {
			return p
		}
		language, block := text[match[2]:match[3]], text[match[4]:match[5]]
		p.code[language], text = append(p.code[language], block), text[match[1]:]
		if script := commandsOf(language, block); len(script) > 0 {
			p.scripts = append(p.scripts, script)
		}
	}
}

// commandsOf takes each line of a block of sh, and in any other what follows a prompt.
func commandsOf(language, block string) (script []string) {
	for line := range strings.Lines(block) {
		line = strings.TrimSpace(shellComment.ReplaceAllString(line, ""))
		if typed := prompted.FindStringSubmatch(line); typed != nil {
			script = append(script, typed[1])
		} else if language == "sh" && line != "" || command.MatchString(line) {
			script = append(script, line)
		}
	}
	return script
}

func readPages(t *testing.T) (pages []page) {
	for _, path := range slices.Concat([]string{"../README.md", "../CONTRIBUTING.md"}, glob("../docs/*.md"), glob("../docs/*/*.md")) {
		text := readFile(t, path)
		if indentedCode.MatchString(fence.ReplaceAllString(text, "")) {
			t.Errorf("%s has indented code, which no test reads; put it between fences", path)
		}
		pages = append(pages, parsePage(filepath.ToSlash(path)[len("../"):], text))
	}
	return pages
}

func glob(pattern string) []string {
	paths, _ := filepath.Glob(pattern) // the patterns are sound
	return paths
}

func readFile(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestCommandsAreFoundInProseAndBlocks(t *testing.T) {
	got := parsePage("", "Run `conform\nlist`, `go test` or `go vet ./spec`, not `conform`.\n"+
		"```sh\n# first\nexport A=b    # why\nls\n```\n```text\n$ conform show g\nx = Const\n```\n| `.ci/run` | `.ci/` |\n")
	want := [][]string{{"conform list"}, {"go vet ./spec"}, {"export A=b", "ls"}, {"conform show g"}, {".ci/run"}}
	if diff := cmp.Diff(want, got.scripts); diff != "" {
		t.Error(diff)
	}
}

// A snippet may leave lines of its source out, such as those that handle errors.
func TestGoSnippetsComeFromTests(t *testing.T) {
	var sources []string
	for _, path := range slices.Concat(glob("snippets_test.go"), glob("../*/example*_test.go"), glob("../*/*/example*_test.go")) {
		sources = append(sources, readFile(t, path))
	}
	for _, p := range readPages(t) {
		for _, snippet := range p.code["go"] {
			if !slices.ContainsFunc(sources, func(source string) bool { return hasLinesOf(source, snippet) }) {
				t.Errorf("%s: neither an example nor snippets_test.go has these lines:\n%s", p.name, snippet)
			}
		}
	}
}

func hasLinesOf(source, snippet string) (found bool) {
	for line := range strings.Lines(snippet) {
		if _, source, found = strings.Cut(source, strings.TrimSpace(line)); !found {
			return false
		}
	}
	return true
}

var (
	link       = regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInASlug = regexp.MustCompile(`[^\w -]`)
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, p := range readPages(t) {
		path := filepath.Join("..", p.name)
		for _, parts := range link.FindAllStringSubmatch(fence.ReplaceAllString(readFile(t, path), ""), -1) {
			target, anchor := path, parts[2]
			if parts[1] != "" {
				target = filepath.Join(filepath.Dir(path), parts[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", p.name, err)
			} else if anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(readFile(t, target), -1), func(h []string) bool {
				return strings.ReplaceAll(notInASlug.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-") == anchor
			}) {
				t.Errorf("%s: %s has no heading #%s", p.name, target, anchor)
			}
		}
	}
}
