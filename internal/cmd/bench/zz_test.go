package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/tfconform/conform/internal/load"
)

func cpu() time.Duration {
	var u syscall.Rusage
	syscall.Getrusage(0, &u)
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

func BenchmarkC(b *testing.B) {
	for _, r := range slices.Concat(operationRows, otherRows) {
		sizes := allSizes
		if len(r.sizes) == 1 {
			sizes = r.sizes
		}
		for _, size := range sizes {
			b.Run(fmt.Sprintf("%v-%d", r, size), func(b *testing.B) {
				g, _ := r.graph(b.Context(), size, 1)
				if f := os.Getenv("F"); f != "" {
					g, _ = load.Graph(f)
				}
				g, _ = redecode(g)
				f, err := operations[r.op](b.Context(), g)
				if err != nil || f() != nil {
					b.Fatal(err, f())
				}
				runtime.GC()
				b.ReportAllocs()
				start := cpu()
				var ts []float64
				for b.Loop() { t := time.Now(); f(); ts = append(ts, float64(time.Since(t))) }
				slices.Sort(ts)
				b.ReportMetric(ts[len(ts)/10], "p10")
				b.ReportMetric(ts[len(ts)/2], "p50")
				b.ReportMetric(float64(cpu()-start)/float64(b.N), "cpu")
			})
		}
	}
}
