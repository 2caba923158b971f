package main

// The commands that work on one graph file.

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/impl/deadness"
	"github.com/tfconform/conform/impl/function"
	"github.com/tfconform/conform/impl/graph"
	"github.com/tfconform/conform/impl/lowering"
	"github.com/tfconform/conform/internal/load"
	"github.com/tfconform/conform/internal/picture"
	"github.com/tfconform/conform/internal/report"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// wholeGraphTimeout is the default where one request may hold a million nodes.
const wholeGraphTimeout = 12 * oracles.DefaultTimeout

// onGraph asks the implementation one thing about a file.
func onGraph[R any](cmd *cobra.Command, f *cli.Subject, file load.File, ask func(*oracles.Subject, *pb.GraphDef) (R, error)) (answer R, err error) {
	subject, release, err := f.Open(cmd)
	if err != nil {
		return answer, err
	}
	defer release()
	if answer, err = ask(subject, file.Graph); err == nil {
		warnOfUnknownOps(cmd, file)
		return answer, nil
	}
	status := cli.BadInput
	switch {
	case errors.Is(err, spec.ErrCrash), errors.Is(err, spec.ErrTimeout):
		status = cli.Violation
	case errors.Is(err, spec.ErrAdapter), errors.Is(err, spec.ErrUnsupported), errors.Is(err, context.Canceled):
		status = cli.NotChecked
	}
	return answer, cli.Exit{Status: status, Err: fmt.Errorf("%s: %w", file.Name, err)}
}

func addMarkedOnlyTo(cmd *cobra.Command, opts *spec.LowerOptions) {
	cmd.Flags().BoolVar(&opts.MarkedOnly, "marked-only", false, "lower only nodes with "+spec.LowerUsingSwitchMerge+" or "+spec.LowerAsMultiDeviceFunction)
}

func lowerCommand() *cobra.Command {
	var subject cli.Subject
	var opts spec.LowerOptions
	var out string
	cmd := &cobra.Command{
		Use:     "lower FILE -o OUT",
		Short:   "Rewrite If, While and Case to Switch and Merge, and inline calls",
		Example: "  conform lower graph.pb -o lowered.pbtxt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				return errors.New("lower needs a file to write: -o OUT")
			}
			file, err := firstGraph(cmd, args[0])
			if err != nil {
				return err
			}
			if file.IsModel && isSameFile(file.Name, out) {
				return fmt.Errorf("%s: a GraphDef in its place would lose the rest of the model; write another file", out)
			}
			lowered, err := onGraph(cmd, &subject, file, func(s *oracles.Subject, g *pb.GraphDef) (*pb.GraphDef, error) {
				if s.Supervised {
					if err := countLowered(cmd.Context(), g, opts); err != nil {
						return nil, err
					}
				}
				return s.Lower(cmd.Context(), g, opts)
			})
			if err != nil {
				return err
			}
			if out == "-" {
				return cli.MachineFault(load.WriteBinary(cmd.OutOrStdout(), lowered))
			}
			return load.WriteMessage(out, lowered)
		},
	}
	subject.AddTo(cmd, wholeGraphTimeout)
	cmd.Flags().StringVarP(&out, "output", "o", "", "`file` to write: text if it ends in .pbtxt, else binary; - is standard output")
	addMarkedOnlyTo(cmd, &opts)
	return cmd
}

func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}

// countLowered holds an adapter's lowering to the limits before it starts. Whether
// the graph is valid is left for the adapter to say.
func countLowered(ctx context.Context, def *pb.GraphDef, opts spec.LowerOptions) error {
	g, err := graph.ImportWithCustomOps(def)
	if err == nil {
		_, err = lowering.Rewritten(ctx, g, opts)
	}
	if errors.Is(err, spec.ErrLimit) {
		return err
	}
	return nil
}

func deadnessCommand() *cobra.Command {
	var subject cli.Subject
	var json jsonFlag
	var predicates bool
	cmd := &cobra.Command{
		Use:     "deadness FILE",
		Short:   "List the nodes whose inputs may be part live, part dead, and say why",
		Example: "  conform deadness --predicates graph.pbtxt",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := firstGraph(cmd, args[0])
			if err != nil {
				return err
			}
			flagged, err := onGraph(cmd, &subject, file, func(s *oracles.Subject, g *pb.GraphDef) ([]string, error) {
				return s.MayMismatch(cmd.Context(), g)
			})
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), subject.Timeout)
			defer cancel()
			cmd.SetContext(ctx)
			return printMismatches(cmd, &json, file.Graph, flagged, predicates)
		},
	}
	subject.AddTo(cmd, wholeGraphTimeout)
	json.addTo(cmd)
	addSkipUnknownFieldsTo(cmd)
	cmd.Flags().BoolVar(&predicates, "predicates", false, "also print when each output is live, according to the reference")
	return cmd
}

// mostExplained bounds the output, since a witness can be as long as the graph is deep.
const mostExplained = 1000

// printMismatches takes its reasons from the reference, whoever flagged the nodes.
func printMismatches(cmd *cobra.Command, json *jsonFlag, def *pb.GraphDef, flagged []string, predicates bool) error {
	text, why := json.textOutput(cmd), map[string]*deadness.Witness{}
	var analysis *deadness.Analysis
	g, err := graph.ImportWithCustomOps(def)
	if err == nil {
		analysis, err = deadness.Analyze(cmd.Context(), g)
	}
	if errors.Is(err, context.Canceled) {
		return cli.MachineFault(err)
	}
	if err != nil {
		fmt.Fprintln(cmd.ErrOrStderr(), "conform: the reference can give no reasons:", report.Printable(err.Error()))
	} else if predicates {
		if err := analysis.Print(text); err != nil {
			return cli.MachineFault(err)
		}
	}
	var lines strings.Builder
	for i, name := range flagged {
		lines.WriteString(name)
		if analysis != nil && i < mostExplained {
			if n, err := g.Find(name); err != nil || analysis.Explain(n) == nil {
				lines.WriteString(": the reference finds no mismatch here")
			} else {
				why[name] = analysis.Explain(n)
				lines.WriteString(": " + why[name].String())
			}
		}
		lines.WriteString("\n")
	}
	if json.on {
		return cli.MachineFault(report.WriteJSON(cmd.OutOrStdout(), map[string]any{"mismatching": append([]string{}, flagged...), "why": why}))
	}
	_, err = fmt.Fprintf(text, "%s%d of %d nodes may get a live and a dead input.\n", report.Printable(lines.String()), len(flagged), len(def.GetNode()))
	return cli.MachineFault(err)
}

var pictureFormats = []string{"svg", "png", "pdf", "dot"}

func showCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "show FILE [-o OUT.svg]",
		Short:   "Print a graph and its functions as text, or draw them",
		Example: "  conform show graph.pb -o graph.svg",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := firstGraph(cmd, args[0])
			if err != nil {
				return err
			}
			if out != "" {
				if err = draw(cmd.Context(), file.Graph, out); !errors.Is(err, exec.ErrNotFound) {
					return err
				}
				err = cli.MachineFault(fmt.Errorf("%s is not written, because Graphviz's dot is not on PATH; the graph is shown as text", out))
			}
			_, unwritten := fmt.Fprint(cmd.OutOrStdout(), report.Printable(function.DebugStringWhole(file.Graph)))
			return cmp.Or(err, cli.MachineFault(unwritten))
		},
	}
	addSkipUnknownFieldsTo(cmd)
	cmd.Flags().StringVarP(&out, "output", "o", "", "picture `file` to write, ending in one of ."+strings.Join(pictureFormats, " ."))
	return cmd
}

func draw(ctx context.Context, g *pb.GraphDef, out string) (err error) {
	format := strings.ToLower(strings.TrimPrefix(filepath.Ext(out), "."))
	if !slices.Contains(pictureFormats, format) {
		return fmt.Errorf("%s: a picture's name ends in one of .%s", out, strings.Join(pictureFormats, " ."))
	}
	content := picture.DOT(g)
	if format != "dot" {
		if nodes := (&corpus.Case{Run: spec.Run{Graph: g}}).Nodes(); nodes > picture.MaxNodes {
			return spec.LimitErrorf("the graph has %d nodes, and a picture at most %d; write a .dot file instead", nodes, picture.MaxNodes)
		}
		if content, err = picture.Render(ctx, content, format); errors.Is(err, exec.ErrNotFound) {
			return err
		} else if err != nil {
			return cli.MachineFault(err)
		}
	}
	return load.WriteFile(out, content)
}
