package docs_test

// Just enough of a C++ reader to list what TensorFlow's headers declare.

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var (
	comments   = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*`)
	directives = regexp.MustCompile(`(?m)^#(.*\\\n)*.*`)
	macros     = regexp.MustCompile(`(?m)^#define (\w+)\(`)
	templates  = regexp.MustCompile(`(template )?<[^<>;]*>`)
	tokens     = regexp.MustCompile(`[\w~]+(::[\w~]+)*|\S`)
)

// publicDeclarations counts the overloads of each name, such as "Class::Method".
// Destructors, deleted functions and the helpers of macros are left out.
func publicDeclarations(source string) map[string]int {
	source = comments.ReplaceAllString(withoutLineNumbers(source), "")
	found := map[string]int{}
	for _, macro := range macros.FindAllStringSubmatch(source, -1) {
		if name := macro[1]; !strings.Contains(name, "_UNIQ") && !strings.Contains(source, "#undef "+name) {
			found[name]++
		}
	}
	source = directives.ReplaceAllString(source[max(0, strings.Index(source, "#ifndef")):], "")
	for templates.MatchString(source) {
		source = templates.ReplaceAllString(source, " ")
	}
	readScope(tokens.FindAllString(source, -1), "", true, found)
	return found
}

// withoutLineNumbers mends a header that was saved as one line, "1 a 2 b".
func withoutLineNumbers(source string) string {
	if !strings.HasPrefix(source, "1 ") {
		return source
	}
	var lines []string
	rest, more := source[1:], true
	for number := 2; more; number++ {
		var line string
		if line, rest, more = strings.Cut(rest, " "+strconv.Itoa(number)+" "); more {
			rest = " " + rest
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, "\n")
}

// readScope reads statements up to the brace that closes the scope, and returns
// what follows it.
func readScope(rest []string, prefix string, public bool, found map[string]int) []string {
	var statement []string
	for depth := 0; len(rest) > 0; {
		token := rest[0]
		rest = rest[1:]
		depth += strings.Count(token, "(") - strings.Count(token, ")")
		switch {
		case depth > 0 || !strings.ContainsAny(token[:1], "{};:") || token == ":" && len(statement) > 1:
			statement = append(statement, token)
			continue
		case token == "}":
			return rest
		case token == ":":
			public = statement[0] == "public"
		case len(statement) == 0 && token == ";":
		case len(statement) == 0:
			rest = readScope(rest, "", false, found)
		case statement[0] == "namespace":
			inner := prefix + statement[1] + "::"
			if statement[1] == "tensorflow" || statement[1] == "data" {
				inner = prefix
			}
			rest = readScope(rest, inner, true, found)
		case statement[0] == "class" || statement[0] == "struct":
			members := map[string]int{}
			if token == "{" {
				members[prefix+statement[1]] = 1
				rest = readScope(rest, prefix+statement[1]+"::", statement[0] == "struct", members)
			}
			if public {
				maps.Copy(found, members)
			}
		default:
			if name := declaredName(statement); public && !strings.ContainsAny(name, ":~") && !slices.Contains(statement, "delete") {
				found[prefix+name]++
			}
			if token == "{" {
				rest = readScope(rest, "", false, found)
			}
		}
		statement = nil
	}
	return nil
}

func declaredName(statement []string) string {
	if at := slices.IndexFunc(statement, func(token string) bool { return token == "(" || token == "=" }); at > 0 {
		return statement[at-1]
	}
	return statement[len(statement)-1]
}

func TestPublicDeclarations(t *testing.T) {
	got := publicDeclarations(`1 #ifndef H 2 namespace tensorflow { 3 class Forward; 4 class A : public B { 5 int hidden; 6 public: 7 ~A(); 8 ` +
		`struct In { std::function<void(int)>* f = nullptr; }; // int no; 9 int Get(int i = {}) { return i; } 10 int Get(); 11 }; 12 }`)
	if want := map[string]int{"A": 1, "A::In": 1, "A::In::f": 1, "A::Get": 2}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
