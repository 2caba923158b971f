package main

import (
	"context"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// printTable writes a Markdown table, a row per graph.
func printTable(ctx context.Context, inputs string, budget time.Duration) error {
	tensorflow, release, err := open(ctx, "tensorflow", "")
	if err != nil {
		return err
	}
	defer release()
	if inputs == "" {
		if inputs, err = os.MkdirTemp("", "workloads"); err != nil {
			return err
		}
		defer os.RemoveAll(inputs) //nolint:errcheck // a temporary folder
		if output, err := exec.CommandContext(ctx, "python3", "../shared/workloads/workloads.py", "1", inputs).CombinedOutput(); err != nil {
			return fmt.Errorf("making the inputs: %w: %s; name a folder of graphs with --inputs", err, output)
		}
	}
	files, err := os.ReadDir(inputs)
	if err != nil {
		return err
	}
	fmt.Println("| Input | Reference | TensorFlow | Ratio |\n|---|--:|--:|--:|")
	var logSum, rows float64
	for _, file := range files {
		op, _, _ := strings.Cut(file.Name(), "-")
		if operations[op] == nil {
			continue
		}
		times, err := timeInTurns(ctx, [2]timer{reference{}, tensorflow}, op, filepath.Join(inputs, file.Name()), budget)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s | %.1f |\n", strings.TrimSuffix(file.Name(), filepath.Ext(file.Name())), show(times[0]), show(times[1]), times[1]/times[0])
		logSum, rows = logSum+math.Log(times[1]/times[0]), rows+1
	}
	if rows == 0 {
		return fmt.Errorf("%s holds no file whose name starts with an operation and a hyphen", inputs)
	}
	fmt.Printf("| Geometric mean | | | %.1f |\n", math.Exp(logSum/rows))
	return nil
}

// timeInTurns alternates, so that a change in the machine's load falls on both.
func timeInTurns(ctx context.Context, timers [2]timer, op, file string, budget time.Duration) (medians [2]float64, err error) {
	const turns = 3
	g, err := loadFor(op, file)
	if err != nil {
		return medians, err
	}
	var samples [2][]float64
	for range turns {
		for i, t := range timers {
			ns, err := t.Bench(ctx, op, g, budget/turns)
			if err != nil {
				return medians, fmt.Errorf("%s: %w", file, err)
			}
			samples[i] = append(samples[i], ns)
		}
	}
	return [2]float64{median(samples[0]), median(samples[1])}, nil
}

func show(ns float64) string {
	switch {
	case ns < 999.5e3:
		return fmt.Sprintf("%.3g µs", ns/1e3)
	case ns < 999.5e6:
		return fmt.Sprintf("%.3g ms", ns/1e6)
	}
	return fmt.Sprintf("%.3g s", ns/1e9)
}
