package main

// What inputs cost, in CPU time and peak memory, each in a process of its own:
//
//	go test ./cmd/conform -run '^$' -bench 'Hostile|Growth' -benchtime 1x -timeout 1h

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tfconform/conform/cmd/internal/cli"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/graphtext"
)

// measuredMain ends with the process's own peak memory. What wait reports includes its parent's.
func measuredMain() {
	status := execute(context.Background(), os.Args[1:], os.Stdout, os.Stderr)
	usage, _ := os.ReadFile("/proc/self/status") // its reader fails if there is none
	fmt.Fprintf(os.Stderr, "%s", peakLine.Find(usage))
	os.Exit(status)
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

type usage struct {
	status int
	stderr string
	cpu    time.Duration
	peak   float64 // bytes
}

// measure runs a command line after the shell's words in setup.
func measure(t testing.TB, setup string, args ...string) usage {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("peak memory is read from /proc")
	}
	var quoted []string
	for _, arg := range args {
		quoted = append(quoted, shell.Quote(arg))
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), "sh", "-c", setup+self("measured", quoted...))
	cmd.Stderr = &stderr
	_ = cmd.Run() // the status says it
	peak := peakLine.FindStringSubmatch(stderr.String())
	if peak == nil {
		t.Fatalf("conform %q did not end by itself: %v\n%.2000s", args, cmd.ProcessState, &stderr)
	}
	kilobytes, _ := strconv.ParseFloat(peak[1], 64)
	return usage{cmd.ProcessState.ExitCode(), stderr.String(), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), kilobytes * 1024}
}

// repeat writes pattern for i from 1 to count, with @ for i and # for i-1.
func repeat(count int, pattern string) string {
	var text strings.Builder
	pattern = strings.NewReplacer("@", "%[1]d", "#", "%[2]d").Replace(pattern) + "\n"
	for i := range count {
		fmt.Fprintf(&text, pattern, i+1, i)
	}
	return text.String()
}

// shapes give graphs of nearly so many nodes, and never more.
var shapes = []struct {
	name string
	text func(nodes int) string
}{
	{"chain", func(nodes int) string { return "n0 = Placeholder\n" + repeat(nodes-1, "n@ = Neg n#") }},
	{"wide", func(nodes int) string {
		return "x = Placeholder\n" + repeat(nodes-2, "n@ = Neg x") + "sum = AddN " + strings.ReplaceAll(repeat(nodes-2, "n@"), "\n", " ")
	}},
	{"nested-switches", func(nodes int) string {
		depth := nodes/4 - 1
		return fmt.Sprintf("t0 = Placeholder\nm%d = Neg t%[1]d\n", depth) +
			repeat(depth, "p@ = Placeholder dtype=bool\ns@ = Switch t# p@\nt@ = Identity s@:1\nm# = Merge s@ m@")
	}},
	{"nested-loops", func(nodes int) string {
		depth := nodes/8 - 1
		return fmt.Sprintf("b0 = Placeholder dtype=bool\nx%d = LogicalNot b%[1]d\n", depth) + repeat(depth, `e@ = Enter b# T=bool frame_name=loop@
			m@ = Merge e@ n@ T=bool
			c@ = LoopCond m@
			s@ = Switch m@ c@ T=bool
			b@ = Identity s@:1 T=bool
			i@ = Identity x@ T=bool
			n@ = NextIteration i@ T=bool
			x# = Exit s@ T=bool`)
	}},
	{"nested-ifs", func(nodes int) string {
		depth := nodes / 101
		const branches = "Tcond=bool Tin=[int32,bool] Tout=[int32] else_branch=f0 then_branch=f"
		body := "n0 = Neg a\n" + repeat(98, "n@ = Neg n#:y:0")
		return fmt.Sprintf("x = Placeholder\np = Placeholder dtype=bool\ny = If p x p %s%d\ndef f0 a:int32 p:bool -> r:int32=a\n", branches, depth) +
			repeat(depth, "def f@ a:int32 p:bool -> r:int32=y:output:0\n"+body+"y = If p n98:y:0 p "+branches+"#")
	}},
}

// BenchmarkGrowth gives check the two sets of inputs that it keeps to on the largest graphs.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range shapes {
		for _, nodes := range []int{10_000, 100_000, 1_000_000} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, nodes), func(b *testing.B) {
				file := saveGraph(b, graphtext.Parse(shape.text(nodes)))
				for _, args := range [][]string{{"check", file, "--cases=2"}, {"lower", file, "-o", filepath.Join(b.TempDir(), "out.pb")}, {"deadness", file}} {
					b.Run(args[0], func(b *testing.B) {
						u := measure(b, "", append(args, "--timeout=30m")...)
						if u.status != cli.Holds && u.status != cli.NotChecked { // a check may be partial
							b.Fatal(u.stderr)
						}
						b.ReportMetric(float64(u.cpu)/1e3/float64(nodes), "CPU-µs/node")
						b.ReportMetric(u.peak/float64(nodes), "peak-B/node")
					})
				}
			})
		}
	}
}
