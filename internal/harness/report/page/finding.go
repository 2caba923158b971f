package page

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/harness/listing"
	"github.com/tfconform/conform/internal/harness/picture"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/oracles/deadness"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// What one finding may cost the page.
const (
	mostNodes   = 300
	longestText = 16 << 10 // characters of a file
	layoutTime  = 20 * time.Second
)

type finding struct {
	report.Fault
	*exhibit
	Clauses  []spec.Clause
	Replay   string
	HasIssue bool
}

// An exhibit is what the page shows of a finding's case.
type exhibit struct {
	Source  string
	Picture template.HTML
	Text    string // the graph, if there is no picture
	Remark  string // why there is none
	Dead    []string
	Files   []file
}

type file struct{ Name, Content string }

func (w *Writer) findingOf(dir string, r *report.Report, f report.Fault) finding {
	if w.exhibits == nil {
		w.exhibits = map[string]*exhibit{}
	}
	if w.exhibits[f.Path] == nil {
		w.exhibits[f.Path] = exhibitOf(dir, f.At)
	}
	_, noIssue := os.Stat(filepath.Join(dir, "issue.md"))
	return finding{f, w.exhibits[f.Path], clausesOf(propertyOf(r.Result(f.Properties[0]))), r.ReplayCommand(f.Finding), noIssue == nil}
}

// exhibitOf never fails, since the rest of the page is of use without it.
func exhibitOf(dir, wrong string) *exhibit {
	c, err := corpus.Read(dir)
	var files map[string][]byte
	if err == nil {
		files, err = c.Files()
	}
	if err != nil {
		return &exhibit{Remark: fmt.Sprintf("The case cannot be shown: %v.", err)}
	}
	e := &exhibit{Source: listing.Of(c)}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if load.IsText(name) || strings.HasSuffix(name, ".json") {
			e.Files = append(e.Files, file{name, shorten(string(files[name]))})
		}
	}
	g := graphOf(c)
	if len(g.Node)+len(g.GetLibrary().GetFunction()) == 0 {
		return e
	}
	if nodes := (&corpus.Case{Run: spec.Run{Graph: g}}).Nodes(); nodes > mostNodes {
		e.Remark = fmt.Sprintf("The graph has %d nodes, too many for a picture here; try conform show.", nodes)
		return e
	}
	marks := marksOf(c, wrong)
	e.Dead = slices.Sorted(maps.Keys(marks.Dead))
	switch e.Picture, err = draw(g, marks); {
	case errors.Is(err, exec.ErrNotFound):
		e.Remark = "With Graphviz's dot on PATH there would be a picture here."
	case err != nil:
		e.Remark = fmt.Sprintf("There is no picture: %v.", err)
	default:
		return e
	}
	e.Text = shorten(function.DebugStringWhole(g))
	return e
}

func shorten(text string) string {
	if short := fmt.Sprintf("%.*s", longestText, text); len(short) < len(text) {
		return short + "\n…"
	}
	return text
}

// graphOf returns the case's graph, or else the functions that its messages hold.
func graphOf(c *corpus.Case) *pb.GraphDef {
	if c.Graph != nil {
		return c.Graph
	}
	return &pb.GraphDef{Library: &pb.FunctionDefLibrary{Function: listing.Functions(c)}}
}

func marksOf(c *corpus.Case, wrong string) picture.Marks {
	marks := picture.Marks{Wrong: wrong}
	marks.Dead, marks.Feeds = deadness.DeadEdges(c, wrong)
	for i, name := range c.Fetches {
		fetch := picture.Fetch{Tensor: name}
		if c.Want != nil {
			fetch.Want = "want " + c.Want[i].String()
		} else if c.Error != spec.OK {
			fetch.Want = "want " + c.Error.String()
		}
		marks.Fetches = append(marks.Fetches, fetch)
	}
	return marks
}

// The ids of several pictures would clash, and the titles are only numbers. dot
// escapes quotes and brackets in labels, so this matches no text of the graph.
var svgClutter = regexp.MustCompile(` id="[^"]*"|<title>[^<]*</title>|<!--[^<>]*-->\n`)

func draw(g *pb.GraphDef, marks picture.Marks) (template.HTML, error) {
	// A search that is interrupted still gets its pictures.
	ctx, cancel := context.WithTimeout(context.Background(), layoutTime)
	defer cancel()
	svg, err := picture.Render(ctx, picture.Marked(g, marks), "svg")
	if err != nil {
		return "", err
	}
	start := bytes.Index(svg, []byte("<svg"))
	if start < 0 {
		return "", errors.New("dot gave no SVG")
	}
	return template.HTML(svgClutter.ReplaceAll(svg[start:], nil)), nil
}
