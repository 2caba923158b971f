package arith_test

import (
	"fmt"
	"strings"
	"testing"
)

func filled(sizes ...int) string {
	count := 1
	for _, size := range sizes {
		count *= size
	}
	return "f" + strings.ReplaceAll(fmt.Sprint(sizes), " ", ",") + strings.Repeat(" 0.5", count)
}

func BenchmarkLayers(b *testing.B) {
	image := filled(1, 56, 56, 64)
	for name, r := range map[string]row{
		"convolution": {op: "Conv2D" + same, in: image + "; " + filled(3, 3, 64, 64)},
		"pointwise":   {op: "Conv2D" + same, in: image + "; " + filled(1, 1, 64, 128)},
		"depthwise":   {op: "DepthwiseConv2dNative" + same, in: image + "; " + filled(3, 3, 64, 1)},
		"max-pool":    {op: "MaxPool ksize=list{i:[1,3,3,1]}" + same, in: image},
		"avg-pool":    {op: "AvgPool ksize=list{i:[1,3,3,1]}" + same, in: image},
		"batch-norm":  {op: "FusedBatchNormV3 is_training=b:false", in: image + strings.Repeat("; "+filled(64), 4)},
		"attention":   {op: `Einsum equation=s:"bqhd,bkhd->bhqk"`, in: filled(1, 128, 8, 64) + "; " + filled(1, 128, 8, 64)},
	} {
		b.Run(name, func(b *testing.B) {
			kernel, in := r.prepare()
			for b.Loop() {
				must(kernel.ApplyAll(in))
			}
		})
	}
}
