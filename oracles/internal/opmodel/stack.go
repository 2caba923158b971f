package opmodel

import "github.com/tfconform/conform/spec"

type stack struct {
	dtype  spec.DType
	most   int
	items  []spec.Tensor
	closed bool
}

var stackRules = map[string]rule{
	"StackV2": func(c call) ([]spec.Tensor, error) {
		most, ok := number(c.in[0])
		if !ok {
			return nil, errInvalid
		}
		return give(spec.Opaque(spec.Resource, &stack{dtype: c.dtype("elem_type"), most: most}))
	},
	"StackPushV2": on(func(c call, s *stack) ([]spec.Tensor, error) {
		if s.closed || c.in[0].DType() != s.dtype || 0 <= s.most && s.most <= len(s.items) {
			return nil, errInvalid
		}
		s.items = append(s.items, c.in[0])
		return give(c.in[0])
	}),
	"StackPopV2": on(func(c call, s *stack) ([]spec.Tensor, error) {
		switch {
		case s.closed || len(s.items) == 0:
			return nil, errInvalid
		case c.dtype("elem_type") != s.dtype:
			return nil, errInternal
		}
		top := s.items[len(s.items)-1]
		s.items = s.items[:len(s.items)-1]
		return give(top)
	}),
	"StackCloseV2": on(func(_ call, s *stack) ([]spec.Tensor, error) {
		s.closed = true
		return give()
	}),
}
