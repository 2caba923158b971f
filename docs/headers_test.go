package docs_test

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

// A section is what follows one heading of headers.md.
type section struct {
	header, title string
	rows          []row
	uncovered     []string // declarations that, with their members, have no row yet
}

// A row holds the code spans of each cell.
type row struct{ declarations, goNames, clauses, properties []string }

var codeSpan = regexp.MustCompile("`([^`]+)`")

func codeSpans(text string) (spans []string) {
	for _, match := range codeSpan.FindAllStringSubmatch(text, -1) {
		spans = append(spans, match[1])
	}
	return spans
}

func readSections(t *testing.T) (sections []*section) {
	text, err := os.ReadFile("headers.md")
	if err != nil {
		t.Fatal(err)
	}
	current := &section{}
	for line := range strings.Lines(string(text)) {
		switch mark, rest, _ := strings.Cut(strings.TrimSpace(line), " "); {
		case mark == "##":
			current = &section{header: rest}
			sections = append(sections, current)
		case mark == "###":
			current = &section{header: current.header, title: rest}
			sections = append(sections, current)
		case strings.HasPrefix(line, "Not covered yet:"):
			current.uncovered = codeSpans(line)
		case mark == "|" && !strings.HasPrefix(rest, "Declaration"):
			cells := strings.Split(rest+"|||", "|")
			current.rows = append(current.rows, row{codeSpans(cells[0]), codeSpans(cells[1]), codeSpans(cells[2]), codeSpans(cells[3])})
		}
	}
	return sections
}

func TestRowsAreFullAndTrue(t *testing.T) {
	folders := packageFolders(t)
	for _, s := range readSections(t) {
		t.Run(s.header+"/"+s.title, func(t *testing.T) {
			for _, r := range s.rows {
				checkRow(t, r, folders)
			}
			if s.uncovered != nil {
				t.Skipf("not covered yet: %v", s.uncovered)
			}
		})
	}
}

var goRoot = sync.OnceValue(func() string {
	root, _ := exec.Command("go", "env", "GOROOT").Output() // without it, names are not found
	return strings.TrimSpace(string(root))
})

func checkRow(t *testing.T, r row, folders map[string][]string) {
	if min(len(r.declarations), len(r.goNames), len(r.clauses), len(r.properties)) == 0 {
		t.Errorf("%v: a cell is empty", r.declarations)
	}
	for _, name := range r.goNames {
		pkg, name, _ := strings.Cut(name, ".")
		if !slices.ContainsFunc(append(folders[pkg], filepath.Join(goRoot(), "src", pkg)),
			func(folder string) bool { return goNames(t, folder)[name] }) {
			t.Errorf("%v: no package %s declares %s", r.declarations, pkg, name)
		}
	}
	var checked []string
	for _, id := range r.properties {
		properties, err := oracles.Select(id)
		if err != nil {
			t.Errorf("%v: %v", r.declarations, err)
		}
		for _, p := range properties {
			checked = append(checked, p.Clauses...)
		}
	}
	for _, clause := range r.clauses {
		if !slices.Contains(checked, clause) {
			t.Errorf("%v: none of %v checks clause %s", r.declarations, r.properties, clause)
		}
	}
}

func TestClausesAndPropertiesMatch(t *testing.T) {
	isChecked := map[string]bool{}
	for _, clause := range spec.Clauses {
		if _, repeated := isChecked[clause.ID]; repeated {
			t.Errorf("two clauses are numbered %s", clause.ID)
		}
		isChecked[clause.ID] = false
	}
	for _, p := range oracles.All {
		for _, id := range p.Clauses {
			if _, exists := isChecked[id]; !exists {
				t.Errorf("%s names the unknown clause %s", p.ID, id)
			}
			isChecked[id] = true
		}
	}
	for id, checked := range isChecked {
		if !checked {
			t.Errorf("no property checks clause %s", id)
		}
	}
}

func TestEveryDeclarationHasARow(t *testing.T) {
	rows, uncovered := map[string]map[string]int{}, map[string][]string{}
	for _, s := range readSections(t) {
		if rows[s.header] == nil {
			rows[s.header] = map[string]int{}
		}
		uncovered[s.header] = append(uncovered[s.header], s.uncovered...)
		for _, r := range s.rows {
			for _, declaration := range r.declarations {
				name, _, _ := strings.Cut(declaration, "(")
				rows[s.header][name]++
			}
		}
	}
	for header, listed := range rows {
		t.Run(header, func(t *testing.T) {
			stem := strings.TrimSuffix(strings.TrimPrefix(header, "pywrap_"), ".h")
			source, err := os.ReadFile(testenv.Shared(t, "headers", stem+".txt"))
			if err != nil {
				t.Fatal(err)
			}
			declared := publicDeclarations(string(source))
			for name, overloads := range declared {
				if outermost, _, _ := strings.Cut(name, "::"); listed[name] < overloads && !slices.Contains(uncovered[header], outermost) {
					t.Errorf("%s is declared %d times and listed %d times", name, overloads, listed[name])
				}
			}
			for name := range listed {
				if declared[name] == 0 {
					t.Errorf("the header does not declare %s", name)
				}
			}
		})
	}
}

// packageFolders maps a folder's name to the module's folders of that name.
func packageFolders(t *testing.T) map[string][]string {
	folders := map[string][]string{}
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			folders[entry.Name()] = append(folders[entry.Name()], path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return folders
}

var goNamesIn = map[string]map[string]bool{}

// goNames returns what a package declares, as Name and Type.Member.
func goNames(t *testing.T, folder string) map[string]bool {
	if goNamesIn[folder] != nil {
		return goNamesIn[folder]
	}
	names := map[string]bool{}
	goNamesIn[folder] = names
	paths, _ := filepath.Glob(filepath.Join(folder, "*.go")) // the pattern is sound
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ast.Inspect(file, func(node ast.Node) bool { return collectNames(names, node) })
	}
	return names
}

func collectNames(names map[string]bool, node ast.Node) (descend bool) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		if node.Recv == nil {
			names[node.Name.Name] = true
		} else {
			names[firstName(node.Recv.List[0].Type)+"."+node.Name.Name] = true
		}
		return false
	case *ast.ValueSpec:
		for _, name := range node.Names {
			names[name.Name] = true
		}
		return false
	case *ast.TypeSpec:
		names[node.Name.Name] = true
		for inner := range ast.Preorder(node.Type) {
			if field, ok := inner.(*ast.Field); ok {
				for _, name := range field.Names {
					names[node.Name.Name+"."+name.Name] = true
				}
			}
		}
	}
	return true
}

func firstName(expression ast.Expr) (name string) {
	for node := range ast.Preorder(expression) {
		if identifier, ok := node.(*ast.Ident); ok {
			name = cmp.Or(name, identifier.Name)
		}
	}
	return name
}
