package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"
)

// A table prints comparisons with TensorFlow, in Markdown.
type table struct {
	out    io.Writer
	only   *regexp.Regexp // of cells, which are named like "hash-chain-1000"
	seed   uint64
	budget time.Duration

	tensorflow timer
}

func (t *table) selects(r row, size int) bool {
	return t.only.MatchString(fmt.Sprintf("%v-%d", r, size))
}

func (t *table) selected(rows []row) []row {
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
		return !slices.ContainsFunc(r.sizes, func(size int) bool { return t.selects(r, size) })
	})
}

func (t *table) printTimes(ctx context.Context) error {
	operations, others := t.selected(operationRows), t.selected(otherRows)
	if len(operations)+len(others) == 0 {
		return fmt.Errorf("%q matches no cell, such as hash-chain-1000", t.only)
	}
	tensorflow, release, err := open(ctx, "tensorflow", "")
	if err != nil {
		return err
	}
	defer release()
	t.tensorflow = tensorflow
	if err := t.printOperations(ctx, operations); err != nil {
		return err
	}
	return t.printOthers(ctx, others)
}

func (t *table) printOperations(ctx context.Context, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	fmt.Fprintln(t.out, "| Operation and shape | 10 nodes | Ratio | 1,000 | Ratio | 100,000 | Ratio |\n|---|--:|--:|--:|--:|--:|--:|")
	var logSum, cells float64
	lowest := math.Inf(1)
	for _, r := range rows {
		line := []string{r.String()}
		for _, size := range allSizes {
			if !slices.Contains(r.sizes, size) || !t.selects(r, size) {
				line = append(line, "", "")
				continue
			}
			ours, theirs, err := t.timeInTurns(ctx, r, size)
			if err != nil {
				return err
			}
			line = append(line, show(ours), fmt.Sprintf("%.1f", theirs/ours))
			logSum, cells, lowest = logSum+math.Log(theirs/ours), cells+1, min(lowest, theirs/ours)
		}
		fmt.Fprintf(t.out, "| %s |\n", strings.Join(line, " | "))
	}
	fmt.Fprintf(t.out, "\nThe geometric mean of the %.0f ratios is %.1f, and the lowest is %.1f.\n\n", cells, math.Exp(logSum/cells), lowest)
	return nil
}

func (t *table) printOthers(ctx context.Context, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	fmt.Fprintln(t.out, "| Input | Reference | TensorFlow | Ratio |\n|---|--:|--:|--:|")
	for _, r := range rows {
		ours, theirs, err := t.timeInTurns(ctx, r, r.sizes[0])
		if err != nil {
			return err
		}
		fmt.Fprintf(t.out, "| %v-%d | %s | %s | %.2f |\n", r, r.sizes[0], show(ours), show(theirs), theirs/ours)
	}
	return nil
}

// timeInTurns alternates in short turns and returns the one of median ratio, so that a
// change in the machine's load falls on both sides. A turn is at least four repetitions
// on each, so a slow operation gets fewer turns.
func (t *table) timeInTurns(ctx context.Context, r row, size int) (ours, theirs float64, err error) {
	const mostTurns = 9
	g, err := r.graph(ctx, size, t.seed)
	if err == nil {
		g, err = redecode(g)
	}
	if err != nil {
		return 0, 0, err
	}
	var turns [][2]float64
	for start := time.Now(); len(turns) < mostTurns && (len(turns)%2 == 0 || time.Since(start) < 2*t.budget); {
		var turn [2]float64
		for i, side := range [...]timer{reference{}, t.tensorflow} {
			if turn[i], err = side.Bench(ctx, r.op, g, t.budget/(2*mostTurns)); err != nil {
				return 0, 0, fmt.Errorf("%v-%d: %w", r, size, err)
			}
		}
		turns = append(turns, turn)
	}
	slices.SortFunc(turns, func(a, b [2]float64) int { return cmp.Compare(a[1]/a[0], b[1]/b[0]) })
	middle := turns[len(turns)/2]
	return middle[0], middle[1], nil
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
