package main

import (
	"encoding/csv"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/harness/check"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/testenv"
	"github.com/tfconform/conform/spec/pb"
)

type checked struct{ Files []check.Result }

func TestCheckGivesAVerdictForEachFile(t *testing.T) {
	good, bad := saveGraph(t, graphtext.Parse(twoCalls)), saveGraph(t, graphtext.Parse("y = Neg x"))
	s := conform(t, cli.BadInput, "check", "--json", good, bad, "missing")
	var got []string
	for _, r := range decode[checked](t, s.stdout).Files {
		got = append(got, fmt.Sprintln(r.File, r.Verdict, r.Nodes, r.Functions, r.Executed, r.Message))
	}
	mustContain(t, strings.Join(got, ""), good+" pass 3 1 3 \n", bad+" invalid 1 0 0 "+bad+`: node "y": input "x"`, "missing invalid 0 0 0 missing: no such file")
	mustContain(t, conform(t, cli.Holds, "check", filepath.Dir(good)).stdout, "1 of 1 outputs compared; 4 of 4 nodes run", "lowering.preserves-results (8)")
}

func TestAPartialFileGivesItsObstacleFirst(t *testing.T) {
	good := saveGraph(t, graphtext.Parse(twoCalls))
	custom := saveGraph(t, graphtext.Parse("x = Placeholder\nn = Neg x\ny = Custom n"))
	first, _, _ := strings.Cut(conform(t, cli.NotChecked, "check", custom, good).stdout, "\n")
	mustContain(t, first, "partial", custom, `"y": op Custom is unknown`)

	validated := conform(t, cli.Holds, "check", "--no-run", "--json", "--adapter", self("babbles"), custom, good)
	for _, r := range decode[checked](t, validated.stdout).Files {
		if r.Verdict != check.Valid || len(r.Properties) > 0 {
			t.Errorf("with --no-run: %s", asJSON(t, r))
		}
	}
	conform(t, cli.BadInput, "check", "--no-run", good, saveGraph(t, graphtext.Parse("y = Neg x")))
}

func TestCheckSavesWhatItFinds(t *testing.T) {
	g := graphtext.Parse("x = Placeholder\na = Neg x\nb = MatMul a a\nc = Neg b")
	g.Node[0].Attr["shape"] = pb.ShapeAttr(pb.NewShape(-1, -1))
	file := saveGraph(t, g)
	for _, role := range []string{"lies", "exits"} {
		out := t.TempDir()
		r := decode[checked](t, conform(t, cli.Violation, "check", "--json", "--adapter", self(role), "--out", out, file).stdout).Files[0]
		finding := r.Properties[len(r.Properties)-1].Finding
		if r.Verdict != runner.Fail || finding == nil || finding.Nodes != 2 {
			t.Fatalf("%s: %s", role, asJSON(t, r))
		}
		conform(t, cli.Violation, "replay", "--adapter", self(role), filepath.Join(out, finding.Path))
		conform(t, cli.Holds, "replay", filepath.Join(out, finding.Path))
		mustContain(t, readFile(t, out, finding.Path, "issue.md"), "conform replay")
	}
	mustContain(t, conform(t, cli.NotChecked, "check", "--adapter", self("babbles"), file).stdout, "inconclusive", "adapter fault")
}

func TestUnknownFieldsOfTextAreSkippedOnlyIfAsked(t *testing.T) {
	file := filepath.Join(writeFiles(t, "g", "node { name: 'x' op: 'NoOp'\nnewer: 1 }"), "g")
	mustContain(t, conform(t, cli.BadInput, "check", file).stderr, "line 2, column 1: unknown field: newer", "--skip-unknown-fields")
	conform(t, cli.Holds, "check", "--no-run", "--skip-unknown-fields", file)
}

// publicGraphs returns the rows of EXPECTED.tsv, with whole paths.
func publicGraphs(t *testing.T) (rows []map[string]string) {
	table := csv.NewReader(strings.NewReader(readFile(t, testenv.Shared(t, "public-graphs", "EXPECTED.tsv"))))
	table.Comma, table.LazyQuotes = '\t', true
	records, err := table.ReadAll()
	if err != nil || len(records) < 2 {
		t.Fatalf("%d records, error %v", len(records), err)
	}
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		row["path"] = testenv.Shared(t, "public-graphs", row["file"])
		rows = append(rows, row)
	}
	return rows
}

func TestPublicGraphs(t *testing.T) {
	for _, row := range publicGraphs(t) {
		t.Run(row["file"], func(t *testing.T) {
			var stdout, stderr lockedBuffer
			execute(t.Context(), []string{"check", "--json", "--cases=1", "--run-timeout=200ms", row["path"]}, &stdout, &stderr)
			r := decode[checked](t, stdout.String()).Files[0]
			if got, want := fmt.Sprint(r.Nodes, r.Functions), row["nodes"]+" "+row["functions"]; got != want {
				t.Errorf("the counts of nodes and functions are %s, want %s", got, want)
			}
			switch refusal := row["tf_error"]; {
			case r.Verdict == check.Invalid && refusal != "":
				mustContain(t, r.Message, row["path"]+`: node "`)
			case r.Verdict != runner.Pass && r.Verdict != check.Partial, r.Verdict == runner.Pass && refusal != "":
				t.Errorf("TensorFlow says %q, and check %s", refusal, &stderr)
			case strings.Contains(refusal, "Op type not registered"):
				mustContain(t, asJSON(t, r.NotChecked), strings.Split(refusal, "'")[1])
			case strings.Contains(strings.ToLower(refusal), "shape"):
				mustContain(t, asJSON(t, r.NotChecked), "not inferred")
			case refusal != "":
				t.Errorf("TensorFlow says %q, and check says nothing of it", refusal)
			}
		})
	}
}

// The C API's import infers shapes, which the adapter's does not.
const importEach = `
import sys
import tensorflow as tf
from tensorflow.python.client import pywrap_tf_session as c
from tensorflow.python.framework import c_api_util
for path in sys.argv[1:]:
    graph, options = tf.Graph(), c_api_util.ScopedTFImportGraphDefOptions()
    with open(path, "rb") as file, c_api_util.tf_buffer(file.read()) as wire, graph._c_graph.get() as target:
        try:
            c.TF_GraphImportGraphDefWithResults(target, wire, options.options)
            print("imported")
        except Exception as error:
            print(path, error)
`

func TestTensorFlowImportsPublicGraphsOnceLowered(t *testing.T) {
	// The adapter's program lies beside the environment that has TensorFlow's Python.
	python, dir := filepath.Join(filepath.Dir(testenv.Adapter(t, "tensorflow")[0]), "..", "env", "bin", "python"), t.TempDir()
	var lowered []string
	for _, row := range publicGraphs(t) {
		if out := filepath.Join(dir, strings.ReplaceAll(row["file"], "/", "_")+".pb"); row["tf_imports"] == "yes" {
			conform(t, cli.Holds, "lower", row["path"], "-o", out)
			lowered = append(lowered, out)
		}
	}
	output, err := exec.CommandContext(t.Context(), python, append([]string{"-E", "-s", "-c", importEach}, lowered...)...).Output()
	if want := strings.Repeat("imported\n", len(lowered)); err != nil || string(output) != want {
		t.Errorf("error %v; of %d files:\n%s", err, len(lowered), strings.ReplaceAll(string(output), "imported\n", ""))
	}
}
