package arith

// The versions of NonMaxSuppression. Each takes the operands of the one before, and more.

import (
	"container/heap"
	"context"
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
)

func registerSuppressions() {
	chosenOnly := fixed(*stoppable(func(ctx context.Context, in []spec.Tensor) (spec.Tensor, error) {
		chosen, _, err := suppress(ctx, in)
		return spec.Vector(chosen...), err
	}))
	register[float32]("NonMaxSuppressionV2", "T", chosenOnly)
	register[float32]("NonMaxSuppressionV3", "T", chosenOnly)
	register[float32]("NonMaxSuppressionV4", "T", countedSuppression(false))
	register[float32]("NonMaxSuppressionV5", "T", countedSuppression(true))
}

func countedSuppression(givesScores bool) maker {
	return func(attrs Attrs) *Kernel {
		pads := attrs.Attr("pad_to_max_output_size").GetB()
		return stoppableMany(func(ctx context.Context, in []spec.Tensor) ([]spec.Tensor, error) {
			chosen, scores, err := suppress(ctx, in)
			length := len(chosen)
			if err == nil && pads {
				length, err = spec.CountElements(Indices(in[2]))
			}
			if err != nil {
				return nil, err
			}
			out := []spec.Tensor{paddedVector(chosen, length)}
			if givesScores {
				out = append(out, paddedVector(scores, length))
			}
			return append(out, spec.Scalar(int32(len(chosen)))), nil
		})
	}
}

func paddedVector[T spec.Number](values []T, length int) spec.Tensor {
	return spec.Vector(append(values, make([]T, length-len(values))...)...)
}

// A suppression says which boxes are chosen.
type suppression struct {
	most       int
	overlap    float32 // above which a box is dropped
	leastScore float32 // which a box must pass
	// sigma, unless it is zero, lowers the score of a box that overlaps instead of dropping it.
	sigma float32
}

func readSuppression(in []spec.Tensor) (s suppression, err error) {
	boxes, scores := in[0].Shape(), in[1].Shape()
	isOther := func(t spec.Tensor) bool { return !t.IsScalar() }
	if len(scores) != 1 || !slices.Equal(boxes, []int{scores[0], 4}) || slices.ContainsFunc(in[2:], isOther) {
		return s, invalidError("needs boxes, their scores and scalars, not shapes %v and %v", boxes, scores)
	}
	s = suppression{most: Indices(in[2])[0], leastScore: -math.MaxFloat32}
	for i, field := range []*float32{&s.overlap, &s.leastScore, &s.sigma}[:len(in)-3] {
		if in[3+i].DType() != spec.Float32 {
			return s, spec.Unsupportedf("a threshold of %s", spec.DTypeName(in[3+i].DType()))
		}
		*field = spec.Item[float32](in[3+i])
	}
	if inRange := s.most >= 0 && 0 <= s.overlap && s.overlap <= 1 && s.sigma >= 0; !inRange {
		return s, invalidError("the size %d, overlap %v or sigma %v is out of range", s.most, s.overlap, s.sigma)
	}
	return s, nil
}

// A candidate is a box whose score allows for the first few of those chosen.
type candidate struct {
	box, compared int
	score         float32
}

// candidates is a heap with the best on top.
type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(x any)   { *c = append(*c, x.(candidate)) }

func (c candidates) Less(i, j int) bool {
	return c[i].score > c[j].score || c[i].score == c[j].score && c[i].box < c[j].box
}

func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}

func suppress(ctx context.Context, in []spec.Tensor) (chosen []int32, scores []float32, err error) {
	s, err := readSuppression(in)
	if err != nil {
		return nil, nil, err
	}
	var queue candidates
	for box, score := range spec.Values[float32](in[1]) {
		if score > s.leastScore {
			heap.Push(&queue, candidate{box: box, score: score})
		}
	}
	corners := spec.Values[float32](in[0])
	for len(chosen) < s.most && len(queue) > 0 && ctx.Err() == nil {
		best := heap.Pop(&queue).(candidate)
		score, isKept := best.score, true
		for _, other := range slices.Backward(chosen[best.compared:]) {
			if score, isKept = s.lowered(score, overlapOf(corners[4*best.box:], corners[4*other:])); !isKept {
				break
			}
		}
		switch {
		case isKept && score == best.score:
			chosen, scores = append(chosen, int32(best.box)), append(scores, score)
		case isKept:
			heap.Push(&queue, candidate{best.box, len(chosen), score})
		}
	}
	return chosen, scores, ctx.Err()
}

// lowered returns the score of a box that overlaps a chosen one, or false if the box is dropped.
func (s suppression) lowered(score, overlap float32) (float32, bool) {
	if s.sigma == 0 {
		return score, !(overlap > s.overlap)
	}
	score *= float32(math.Exp(float64(-0.5 / s.sigma * overlap * overlap)))
	return score, score > s.leastScore
}

// overlapOf returns the intersection of two boxes over their union. Each is given by two opposite corners.
func overlapOf(a, b []float32) float32 {
	areaA, areaB, common := float32(1), float32(1), float32(1)
	for axis := range 2 {
		lowA, highA := min(a[axis], a[axis+2]), max(a[axis], a[axis+2])
		lowB, highB := min(b[axis], b[axis+2]), max(b[axis], b[axis+2])
		areaA *= highA - lowA
		areaB *= highB - lowB
		common *= max(0, min(highA, highB)-max(lowA, lowB))
	}
	if areaA <= 0 || areaB <= 0 {
		return 0
	}
	return common / (areaA + areaB - common)
}
