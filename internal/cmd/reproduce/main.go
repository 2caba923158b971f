// Reproduce runs the script of every finding in folders of results, on what the
// installed adapter uses, and says which show their fault.
//
//	go run ./internal/cmd/reproduce [-only GLOB] [-rewrite] [-plain] [-v] DIR...
//
// It exits with 1 unless there are some, and all do.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path"
	"path/filepath"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/harness/report"
	"github.com/tfconform/conform/internal/harness/reproducer"
)

var (
	only    = flag.String("only", "*", "run only the findings whose folders' names match this `glob`")
	rewrite = flag.Bool("rewrite", false, "write each script anew from its case first")
	plain   = flag.Bool("plain", false, "compile C++ without a precompiled header, exactly as issue.md says")
	verbose = flag.Bool("v", false, "print the output of every script, not only of those that do not show their fault")
)

func main() {
	flag.Parse()
	if _, err := path.Match(*only, ""); err != nil || flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: reproduce [-only GLOB] [-rewrite] [-plain] [-v] DIR...")
		os.Exit(2)
	}
	shown, total, err := reproduceAll(flag.Args())
	if err != nil {
		fmt.Fprintln(os.Stderr, "reproduce:", err)
		os.Exit(2)
	}
	fmt.Printf("%d of %d findings show their fault\n", shown, total)
	if shown < total || total == 0 {
		os.Exit(1)
	}
}

func reproduceAll(dirs []string) (shown, total int, err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	runner := &reproducer.Runner{Precompiled: !*plain}
	if runner.Scratch, err = os.MkdirTemp("", "reproduce"); err != nil {
		return 0, 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(runner.Scratch)) }()
	for _, dir := range dirs {
		faults, err := readFaults(dir)
		if err != nil {
			return 0, 0, fmt.Errorf("%s: %w", dir, err)
		}
		for _, fault := range faults {
			shows, err := reproduce(ctx, runner, fault)
			if err != nil {
				return 0, 0, fmt.Errorf("%s: %w", fault.Name, err)
			}
			if total++; shows {
				shown++
			}
		}
	}
	return shown, total, nil
}

func readFaults(dir string) (faults []*reproducer.Fault, err error) {
	r, err := report.Read(dir, report.FileName)
	if err != nil {
		return nil, err
	}
	for _, result := range r.Properties {
		for _, finding := range result.Findings {
			if wanted, _ := path.Match(*only, path.Base(finding.Path)); !wanted { // the pattern has been checked
				continue
			}
			folder := filepath.Join(dir, finding.Path)
			if finding.Case, err = corpus.Read(folder); err != nil {
				return nil, err
			}
			fault := reproducer.FaultOf(r, result, finding)
			fault.Name, fault.Bundled = folder, r.Implementation.Name
			faults = append(faults, fault)
		}
	}
	return faults, nil
}

func reproduce(ctx context.Context, runner *reproducer.Runner, fault *reproducer.Fault) (shows bool, err error) {
	script, err := savedScript(fault)
	if errors.Is(err, reproducer.ErrNoScript) || errors.Is(err, os.ErrNotExist) {
		fmt.Printf("%-7s %s\n        %v\n", "none", fault.Name, err)
		return false, nil
	} else if err != nil {
		return false, err
	}
	verdict, output, err := runner.Run(ctx, fault.Bundled, script)
	if err != nil {
		return false, err
	}
	fmt.Printf("%-7s %s\n", verdict, filepath.Join(fault.Name, script.File))
	if shows = fault.IsShownBy(verdict); !shows || *verbose {
		lines := fmt.Sprintf("the finding (%s): %s\n%s", fault.Kind, fault.Summary, output)
		fmt.Println("        " + strings.ReplaceAll(shell.Printable(lines), "\n", "\n        "))
	}
	return shows, nil
}

func savedScript(fault *reproducer.Fault) (*reproducer.Script, error) {
	script, err := fault.Script()
	if err != nil {
		return nil, err
	}
	file := filepath.Join(fault.Name, script.File)
	if *rewrite {
		return script, load.WriteFile(file, []byte(script.Text))
	}
	text, err := os.ReadFile(file)
	script.Text = string(text)
	return script, err
}
