package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"time"
)

// A table prints comparisons with TensorFlow, in Markdown.
type table struct {
	out, log io.Writer
	only     *regexp.Regexp // of cells, which are named like "hash-chain-1000"
	seed     uint64
	budget   time.Duration

	tensorflow timer
}

func (t *table) selected(rows []row) (cells []cell) {
	for _, r := range rows {
		for _, size := range r.sizes {
			if c := (cell{row: r, size: size}); t.only.MatchString(c.String()) {
				cells = append(cells, c)
			}
		}
	}
	return cells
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
	for _, cells := range [][]cell{operations, others} {
		if err := t.measure(ctx, cells); err != nil {
			return err
		}
	}
	t.printOperations(operations)
	t.printOthers(others)
	return nil
}

// A cell is the nanoseconds of one row at one size.
type cell struct {
	row
	size         int
	ours, theirs float64
}

func (c cell) String() string { return fmt.Sprintf("%v-%d", c.row, c.size) }

func (c cell) ratio() float64 { return c.theirs / c.ours }

func byRatio(a, b cell) int { return cmp.Compare(a.ratio(), b.ratio()) }

func geometricMean(cells []cell, of func(cell) float64) float64 {
	var logSum float64
	for _, c := range cells {
		logSum += math.Log(of(c))
	}
	return math.Exp(logSum / float64(len(cells)))
}

// measure logs each cell as it goes.
func (t *table) measure(ctx context.Context, cells []cell) (err error) {
	for i, c := range cells {
		if c, err = t.timeInTurns(ctx, c); err != nil {
			return err
		}
		cells[i] = c
		fmt.Fprintf(t.log, "%-32v %9s %9s %6s\n", c, show(c.ours), show(c.theirs), showRatio(c.ratio()))
	}
	return nil
}

// printOperations sums up the shapes of each operation and size.
func (t *table) printOperations(cells []cell) {
	if len(cells) == 0 {
		return
	}
	fmt.Fprintln(t.out, "| Operation | 10 nodes | Ratio | 1,000 | Ratio | 100,000 | Ratio |\n|---|--:|---|--:|---|--:|---|")
	for _, first := range slices.CompactFunc(slices.Clone(cells), func(a, b cell) bool { return a.op == b.op }) {
		fmt.Fprintf(t.out, "| `%s` |", first.op)
		for _, size := range allSizes {
			shapes := slices.DeleteFunc(slices.Clone(cells), func(c cell) bool { return c.op != first.op || c.size != size })
			if len(shapes) == 0 {
				fmt.Fprint(t.out, " | |")
				continue
			}
			lowest, ours := slices.MinFunc(shapes, byRatio), geometricMean(shapes, func(c cell) float64 { return c.ours })
			fmt.Fprintf(t.out, " %s | %s (%s %s) |", show(ours), showRatio(geometricMean(shapes, cell.ratio)), lowest.name, showRatio(lowest.ratio()))
		}
		fmt.Fprintln(t.out)
	}
	fmt.Fprintf(t.out, "\nThe geometric mean of all %d ratios is %s.\n\n", len(cells), showRatio(geometricMean(cells, cell.ratio)))
}

func (t *table) printOthers(cells []cell) {
	if len(cells) > 0 {
		fmt.Fprintln(t.out, "| Input | Reference | TensorFlow | Ratio |\n|---|--:|--:|--:|")
	}
	for _, c := range cells {
		fmt.Fprintf(t.out, "| `%v` | %s | %s | %s |\n", c, show(c.ours), show(c.theirs), showRatio(c.ratio()))
	}
}

// timeInTurns alternates in short turns and returns the one of median ratio, so that a
// change in the machine's load falls on both sides. A turn is at least four repetitions
// on each, so a slow operation gets fewer turns.
func (t *table) timeInTurns(ctx context.Context, c cell) (cell, error) {
	const mostTurns = 9
	g, err := c.graph(ctx, c.size, t.seed)
	if err == nil {
		g, err = redecode(g)
	}
	if err != nil {
		return c, err
	}
	var turns []cell
	for start := time.Now(); len(turns) < mostTurns && (len(turns)%2 == 0 || time.Since(start) < 2*t.budget); {
		if c.ours, err = (reference{}).Bench(ctx, c.op, g, t.budget/(2*mostTurns)); err == nil {
			c.theirs, err = t.tensorflow.Bench(ctx, c.op, g, t.budget/(2*mostTurns))
		}
		if err != nil {
			return c, fmt.Errorf("%v: %w", c, err)
		}
		turns = append(turns, c)
	}
	slices.SortFunc(turns, byRatio)
	return turns[len(turns)/2], nil
}

func showRatio(ratio float64) string {
	switch {
	case ratio < 0.995:
		return fmt.Sprintf("%.2f", ratio)
	case ratio < 9.95:
		return fmt.Sprintf("%.1f", ratio)
	}
	return fmt.Sprintf("%.0f", ratio)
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
