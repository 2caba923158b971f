package arith

import (
	"math"
	"slices"

	"github.com/tfconform/conform/spec"
)

// A batchNorm holds the attrs of FusedBatchNormV3.
type batchNorm struct {
	isTraining, channelsFirst bool
	epsilon                   float64
	// factor is the weight of this batch in the running statistics.
	factor float64
}

func fusedBatchNorm(attrs Attrs) *Kernel {
	format := string(attrs.Attr("data_format").GetS())
	b := batchNorm{
		isTraining: attrs.Attr("is_training").GetB(), channelsFirst: format == "NCHW" || format == "NCDHW",
		epsilon: float64(attrs.Attr("epsilon").GetF()), factor: float64(attrs.Attr("exponential_avg_factor").GetF()),
	}
	return &Kernel{Many: b.apply}
}

// apply gives the result, the running mean and variance, the mean and variance that it has used, and a zero.
func (b batchNorm) apply(in []spec.Tensor) ([]spec.Tensor, error) {
	shape := in[0].Shape()
	if len(shape) != imageRank && len(shape) != imageRank+1 {
		return nil, invalidError("needs a batch of images or volumes, not shape %v", shape)
	}
	axis := len(shape) - 1
	if b.channelsFirst {
		axis = 1
	}
	needsStatistics := !b.isTraining || b.factor != 1
	for i, vector := range in[1:] {
		if len(vector.Shape()) != 1 || vector.Size() != shape[axis] && (i < 2 || needsStatistics) {
			return nil, invalidError("shape %v does not fit %d channels", vector.Shape(), shape[axis])
		}
	}
	x, inner := spec.Values[float32](in[0]), volume(shape[axis+1:], false)
	mean, variance := in[3].Floats(), in[4].Floats()
	runningMean, runningVariance := mean, variance
	if b.isTraining {
		count := float64(len(x) / max(1, shape[axis]))
		mean, variance = moments(x, shape[axis], inner, count)
		runningMean = b.blend(runningMean, mean, 1)
		runningVariance = b.blend(runningVariance, variance, count/max(1, count-1))
	}
	slopes, offsets := slices.Clone(in[1].Floats()), in[2].Floats()
	for channel := range slopes {
		slopes[channel] /= math.Sqrt(variance[channel] + b.epsilon)
	}
	y := make([]float32, len(x))
	eachInChannel(len(x), len(slopes), inner, func(i, channel int) {
		y[i] = float32((float64(x[i])-mean[channel])*slopes[channel] + offsets[channel])
	})
	out := []spec.Tensor{spec.NewTensor(shape, y)}
	for _, statistic := range [][]float64{runningMean, runningVariance, mean, variance} {
		out = append(out, spec.Vector(convert[float32](statistic)...))
	}
	return append(out, spec.Scalar[float32](0)), nil
}

// blend returns the running statistic, given that of this batch and a correction for its bias.
func (b batchNorm) blend(old, own []float64, correction float64) []float64 {
	blended := make([]float64, len(own))
	for channel, v := range own {
		if blended[channel] = b.factor * correction * v; b.factor != 1 {
			blended[channel] += (1 - b.factor) * old[channel]
		}
	}
	return blended
}

func moments(x []float32, channels, inner int, count float64) (mean, variance []float64) {
	mean, variance = make([]float64, channels), make([]float64, channels)
	eachInChannel(len(x), channels, inner, func(i, channel int) { mean[channel] += float64(x[i]) })
	for channel := range mean {
		mean[channel] /= count
	}
	eachInChannel(len(x), channels, inner, func(i, channel int) {
		deviation := float64(x[i]) - mean[channel]
		variance[channel] += deviation * deviation
	})
	for channel := range variance {
		variance[channel] /= count
	}
	return mean, variance
}

// eachInChannel visits count elements, of which inner in a row have one channel.
func eachInChannel(count, channels, inner int, visit func(i, channel int)) {
	for i := 0; i < count; {
		for channel := range channels {
			for range inner {
				visit(i, channel)
				i++
			}
		}
	}
}
