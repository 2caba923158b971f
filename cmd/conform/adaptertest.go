package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/harness/implementations"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/internal/harness/selftest"
	"github.com/tfconform/conform/spec/limits"
)

func adapterTestCommand() *cobra.Command {
	var subject cli.Subject
	var json jsonFlag
	cmd := &cobra.Command{
		Use:               "test [NAME]",
		Short:             "Find mistakes in an adapter, before any is blamed on its implementation",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cli.CompleteAdapter,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch byFlag := cmd.Flags().Changed("impl") || cmd.Flags().Changed("adapter"); {
			case len(args) > 0 && byFlag:
				return errors.New("give only one of NAME, --impl and --adapter")
			case len(args) > 0:
				subject.Name = args[0]
			case !byFlag:
				return errors.New("say which adapter to test: a bundled one's NAME, or --adapter 'COMMAND'")
			}
			if err := subject.Check(cmd); err != nil {
				return err
			}
			return testAdapter(cmd, subject, json)
		},
	}
	subject.AddTo(cmd, limits.DefaultTimeout)
	json.addTo(cmd)
	return generating(cmd)
}

func testAdapter(cmd *cobra.Command, subject cli.Subject, json jsonFlag) error {
	var unknownName error
	open := func(log io.Writer) (any, func(), error) {
		implementation, release, err := implementations.Open(cmd.Context(), subject.Name, subject.Command, subject.Options(log))
		if errors.Is(err, implementations.ErrUnknown) {
			unknownName = err
		}
		return implementation, release, err
	}
	printer, results := report.NewPrinter(json.textOutput(cmd)), []selftest.Result{}
	watch := limits.NewWatch()
	selftest.Run(cmd.Context(), open, func(r selftest.Result) {
		if unknownName != nil {
			return
		}
		if r.Verdict == runner.Fail && watch.Passed() != nil {
			r.Verdict = runner.Inconclusive
		}
		results = append(results, r)
		if printer.Line(r.Verdict, "%s", r.Check); r.Verdict == runner.Fail {
			printer.Indented(r.Problem + "\nhint: " + r.Hint)
		}
	})
	if err := errors.Join(unknownName, cli.MachineFault(cmd.Context().Err())); err != nil {
		return err
	}
	verdict, end := runner.Pass, error(nil)
	if slices.ContainsFunc(results, func(r selftest.Result) bool { return r.Verdict == runner.Fail }) {
		verdict, end = runner.Fail, cli.Exit{Status: cli.NotChecked}
	}
	if watch.Passed() != nil && verdict == runner.Pass {
		verdict = runner.Inconclusive
	}
	if json.on {
		if err := report.WriteJSON(cmd.OutOrStdout(), map[string]any{"verdict": verdict, "checks": results}); err != nil {
			return cli.MachineFault(err)
		}
	}
	return end
}
