package mutants

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// Mechanical returns every small edit that a rule gives of the written sources under a folder,
// in an order that the seed picks. Nobody chooses these, so they measure the properties
// without bias. Some do not compile, and some change nothing.
func Mechanical(root string, seed uint64, under string) (all []Mutant, err error) {
	err = fs.WalkDir(os.DirFS(root), under, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return err
		}
		source, err := os.ReadFile(filepath.Join(root, file))
		if err != nil {
			return err
		}
		own, err := editsOf(file, string(source))
		all = append(all, own...)
		return err
	})
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all, err
}

var otherOperator = map[token.Token]string{
	token.ADD: "-", token.SUB: "+", token.MUL: "+", token.QUO: "*", token.LAND: "||", token.LOR: "&&",
	token.EQL: "!=", token.NEQ: "==", token.LSS: "<=", token.LEQ: "<", token.GTR: ">=", token.GEQ: ">",
}

var otherWord = map[string]string{"0": "1", "1": "0", "true": "false", "false": "true", "min": "max", "max": "min"}

func editsOf(file, source string) (edits []Mutant, err error) {
	files := token.NewFileSet()
	tree, err := parser.ParseFile(files, file, source, parser.SkipObjectResolution|parser.ParseComments)
	if err != nil || ast.IsGenerated(tree) {
		return nil, err
	}
	edit := func(from, to token.Pos, with string) {
		start := files.Position(from)
		old := source[start.Offset:files.Position(to).Offset]
		edits = append(edits, Mutant{
			Name: fmt.Sprintf("%s: %.40q to %q", start, old, with), File: file, Old: old, New: with, offset: start.Offset,
		})
	}
	ast.Inspect(tree, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.BinaryExpr:
			if other, ok := otherOperator[n.Op]; ok {
				edit(n.OpPos, n.OpPos+token.Pos(len(n.Op.String())), other)
			}
		case *ast.UnaryExpr:
			if n.Op == token.NOT {
				edit(n.OpPos, n.OpPos+1, "")
			}
		case *ast.BasicLit:
			if other, ok := otherWord[n.Value]; ok {
				edit(n.Pos(), n.End(), other)
			}
		case *ast.Ident:
			if other, ok := otherWord[n.Name]; ok {
				edit(n.Pos(), n.End(), other)
			}
		case *ast.BlockStmt:
			for _, statement := range n.List {
				if isRemovable(statement) {
					edit(statement.Pos(), statement.End(), "")
				}
			}
		}
		return true
	})
	return edits, nil
}

func isRemovable(statement ast.Stmt) bool {
	switch s := statement.(type) {
	case *ast.AssignStmt:
		return s.Tok != token.DEFINE
	case *ast.ExprStmt, *ast.IncDecStmt, *ast.BranchStmt:
		return true
	}
	return false
}
