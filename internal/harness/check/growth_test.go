package check

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/internal/graphtext"
	"github.com/tfconform/conform/internal/harness/runner"
	"github.com/tfconform/conform/oracles/property"
	"github.com/tfconform/conform/spec/pb"
)

// times writes pattern for i from 0 to count-1, with @ for i.
func times(count int, pattern string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(pattern, "@", fmt.Sprint(i)))
	}
	return text.String()
}

func int32s(count int) string { return "[" + strings.Repeat("int32,", count-1) + "int32]" }

// wideGraphs have n of one thing.
var wideGraphs = map[string]func(n int) string{
	"ways": func(n int) string {
		return fmt.Sprintf("s = _SwitchN x i num_outs=%d\nm = Merge%s\ny = Neg m", n, times(n, " s:@"))
	},
	"busy ways": func(n int) string {
		return fmt.Sprintf("s = _SwitchN x i num_outs=%d\n%sm = Merge%s", n, times(n, "n@ = Neg s:@\n"), times(n, " n@"))
	},
	"branches": func(n int) string {
		return fmt.Sprintf("y = Case i x Tin=[int32] Tout=[int32] branches=[%sf0]\n", times(n, "f@,")) +
			times(n, "def f@ a:int32 -> r:int32=a\n")
	},
	"feeds":   func(n int) string { return times(n, "p@ = Placeholder\n") + "y = AddN" + times(n, " p@") },
	"outputs": func(n int) string { return times(n, "y@ = Neg x\n") },
	"ports":   func(n int) string { return "y = IdentityN" + times(n, " x") + " T=" + int32s(n) },
	"arguments": func(n int) string {
		return "y = f" + times(n, " x") + "\ndef f" + times(n, " a@:int32") + " ->" + times(n, " r@:int32=a@")
	},
	"loop variables": func(n int) string {
		args := times(n, " a@:int32")
		return "y = While" + times(n, " x") + " cond=c body=b T=" + int32s(n) +
			"\ndef b" + args + " ->" + times(n, " r@:int32=a@") + "\ndef c" + args + " -> r:bool=no:output:0\nno = Const value=false"
	},
	"calls":     func(n int) string { return times(n, "y@ = f@ x\n") + times(n, "def f@ a:int32 -> r:int32=a\n") },
	"uncalled":  func(n int) string { return times(n, "def f@ a:int32 -> r:int32=a\n") },
	"stand-ins": func(n int) string { return times(n, "o@ = Invert x\ny@ = Neg o@\n") },
	"unknown":   func(n int) string { return times(n, "o@ = Custom@ x\n") },
	"variables": func(n int) string { return times(n, "v@ = VarHandleOp shared_name=v@\ny@ = ReadVariableOp v@\n") },
	"switches":  func(n int) string { return "p = Less x i\n" + times(n, "s@ = Switch x p\nm@ = Merge s@ s@:1\n") },
}

// BenchmarkWidth should give about the same time per thing at each size.
func BenchmarkWidth(b *testing.B) {
	for name, text := range wideGraphs {
		for _, n := range []int{900, 9000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				g := graphtext.Parse("x = Placeholder\ni = Placeholder\n" + text(n))
				for _, node := range g.Node {
					if node.Op == "VarHandleOp" {
						node.Attr["shape"] = pb.ShapeAttr(pb.NewShape())
					}
				}
				subject := property.NewSubject(impl.Reference{}, time.Hour)
				for b.Loop() {
					r := Graph(b.Context(), subject, g, Options{Cases: 2, RunTimeout: time.Minute})
					if r.Verdict != runner.Pass && r.Verdict != Partial {
						b.Fatal(r.Message)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*n), "µs/thing")
			})
		}
	}
}
