package mutants

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A Program is the conform command with one fault in it.
type Program struct {
	Mutant
	Path string
	Env  string // to add to its environment
	Err  error  // why there is no program

	// These are set if the executable is the shared one.
	number   string // by which the environment picks the fault
	function string // that the fault edits
}

// Combine returns the program that has all these faults.
// There is none if two edit the same function, or if one has an executable of its own.
func Combine(programs ...Program) (_ Program, ok bool) {
	var names, numbers []string
	isEdited := map[string]bool{}
	for _, p := range programs {
		if p.function == "" || isEdited[p.function] {
			return Program{}, false
		}
		isEdited[p.function] = true
		names, numbers = append(names, p.Name), append(numbers, p.number)
	}
	all := Program{Path: programs[0].Path, Env: selector + "=" + strings.Join(numbers, ",")}
	all.Name = strings.Join(names, " + ")
	return all, true
}

// errDoesNotCompile reports an edit that the compiler refuses.
var errDoesNotCompile = errors.New("does not compile")

// Build makes a program of each mutant in the folder scratch. Both folders must be absolute.
//
// Linking takes far longer than killing a mutant does, so the edits inside functions share
// one executable: such a function first runs its edited copy, if the environment picks that.
func Build(ctx context.Context, root, scratch string, all []Mutant) ([]Program, error) {
	return target{verb: []string{"build"}, pkg: "./cmd/conform"}.build(ctx, root, scratch, all)
}

// A target is a package, and the go command that makes an executable of it.
type target struct {
	verb []string
	pkg  string
}

func (t target) build(ctx context.Context, root, scratch string, all []Mutant) ([]Program, error) {
	programs, shared := make([]Program, len(all)), map[int]insertion{}
	for i, m := range all {
		p := &programs[i]
		*p = Program{Mutant: m, Path: filepath.Join(scratch, "shared.exe"), Env: selector + "=" + strconv.Itoa(i+1)}
		before, after, err := m.split(root)
		if err != nil {
			return nil, err
		}
		if edit, ok := editedCopy(m, before, after, i+1); ok {
			shared[i] = edit
			p.number, p.function = strconv.Itoa(i+1), fmt.Sprint(m.File, ":", edit.at)
			continue
		}
		p.Path = filepath.Join(scratch, fmt.Sprintf("alone%d.exe", i))
		edited := withImports(before+m.New+after, strings.Fields(m.Import)...)
		if output, err := t.compile(ctx, root, p.Path, map[string]string{m.File: edited}); err != nil {
			p.Err = fmt.Errorf("%s %w (%w):\n%s", m.Name, errDoesNotCompile, err, output)
		}
	}
	// The compiler stops at the first package with errors, so this takes a few turns.
	for len(shared) > 0 {
		output, err := t.compile(ctx, root, filepath.Join(scratch, "shared.exe"), sharedSources(shared))
		if err == nil {
			break
		}
		refusals := refusedCopy.FindAllStringSubmatch(output, -1)
		if refusals == nil {
			return nil, fmt.Errorf("building the mutants: %w\n%s", err, output)
		}
		for _, refusal := range refusals {
			number, _ := strconv.Atoi(refusal[1]) // it is all digits
			programs[number-1].Err = fmt.Errorf("%s %w: %s", all[number-1].Name, errDoesNotCompile, refusal[2])
			delete(shared, number-1)
		}
	}
	return programs, ctx.Err()
}

const selector = "CONFORM_MUTANT"

var refusedCopy = regexp.MustCompile(`mutant(\d+)\.go:[\d:]+ (.*)`)

// An insertion is the edited copy of a function, and where it goes.
type insertion struct {
	Mutant
	source, pkg string
	at          int
	text        string
}

// editedCopy returns false if the edit is not within one function's body.
func editedCopy(m Mutant, before, after string, number int) (edit insertion, ok bool) {
	source, files := before+m.Old+after, token.NewFileSet()
	tree, err := parser.ParseFile(files, m.File, source, parser.SkipObjectResolution)
	if err != nil {
		return edit, false
	}
	offset := func(p token.Pos) int { return files.Position(p).Offset }
	ast.Inspect(tree, func(node ast.Node) bool {
		var signature *ast.FuncType
		var body *ast.BlockStmt
		switch f := node.(type) {
		case *ast.FuncDecl:
			signature, body = f.Type, f.Body
		case *ast.FuncLit:
			signature, body = f.Type, f.Body
		}
		if body == nil || offset(body.Lbrace) >= len(before) || offset(body.Rbrace) < len(before)+len(m.Old) {
			return true
		}
		results := source[offset(signature.Params.End()):offset(body.Lbrace)]
		call := fmt.Sprintf("func() %s%s%s%s()", results, before[offset(body.Lbrace):], m.New, source[len(before)+len(m.Old):offset(body.End())])
		if _, err := parser.ParseExpr(call); err != nil {
			return false // the new text ends the function and declares more
		}
		if signature.Results == nil {
			call += "; return"
		} else {
			call = "return " + call
		}
		text := fmt.Sprintf("/*line mutant%d.go:1*/ if isChosenMutant[%d] { %s };", number, number, call)
		edit, ok = insertion{m, source, tree.Name.Name, offset(body.Lbrace) + 1, text}, true
		return false
	})
	return edit, ok
}

const selectorSource = `package %s
import ("os"; "strconv"; "strings")
var isChosenMutant = func() (isChosen [%d]bool) {
	for text := range strings.SplitSeq(os.Getenv(%q), ",") {
		if number, _ := strconv.Atoi(text); number < len(isChosen) {
			isChosen[number] = true
		}
	}
	return isChosen
}()
`

func sharedSources(shared map[int]insertion) map[string]string {
	sources, imports := map[string]string{}, map[string][]string{}
	lastNumber := slices.Max(slices.Collect(maps.Keys(shared))) + 1
	for _, edit := range slices.SortedFunc(maps.Values(shared), func(a, b insertion) int { return b.at - a.at }) {
		source, isEdited := sources[edit.File]
		if !isEdited {
			source = edit.source
		}
		sources[edit.File] = source[:edit.at] + edit.text + source[edit.at:]
		selectorFile := filepath.Join(filepath.Dir(edit.File), "chosen_mutant.go")
		sources[selectorFile] = fmt.Sprintf(selectorSource, edit.pkg, lastNumber+1, selector)
		imports[edit.File] = append(imports[edit.File], strings.Fields(edit.Import)...)
	}
	for file, packages := range imports {
		sources[file] = withImports(sources[file], packages...)
	}
	return sources
}

var packageClause = regexp.MustCompile(`(?m)^package \w+$`)

func withImports(source string, packages ...string) string {
	clause := "$0"
	for _, name := range slices.Compact(slices.Sorted(slices.Values(packages))) {
		if name != "" {
			clause += "; import " + strconv.Quote(name)
		}
	}
	return packageClause.ReplaceAllString(source, clause)
}

// compile builds the target with these sources in the place of the module's own.
func (t target) compile(ctx context.Context, root, program string, sources map[string]string) (_ string, err error) {
	overlay, replace, files := program+".json", map[string]string{}, map[string][]byte{}
	for file, source := range sources {
		edited := fmt.Sprintf("%s.%d.go", program, len(replace))
		replace[filepath.Join(root, file)], files[edited] = edited, []byte(source)
	}
	if files[overlay], err = json.Marshal(map[string]any{"Replace": replace}); err != nil {
		return "", err
	}
	for name, content := range files {
		if err := os.WriteFile(name, content, 0o666); err != nil {
			return "", err
		}
	}
	flags := []string{"-overlay", overlay, "-gcflags=./impl/...=-e", "-ldflags=-s -w", "-o", program}
	args := slices.Concat([]string{"-C", root}, t.verb, flags, []string{t.pkg})
	text, err := exec.CommandContext(ctx, "go", args...).CombinedOutput()
	return string(text), err
}

// Command returns a command that runs the program.
func (p Program) Command(ctx context.Context, args ...string) *exec.Cmd {
	// A mutant may eat memory without end. A run that does is to be stopped before its process is.
	argv := slices.Concat([]string{p.Path}, args, []string{"--memory=256"})
	if runtime.GOOS == "linux" {
		argv = append([]string{"sh", "-c", `ulimit -d 4000000 && exec "$@"`, "sh"}, argv...)
	}
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Env = append(os.Environ(), p.Env)
	return command
}
