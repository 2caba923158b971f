package suites

import (
	"context"
	"sync"

	"github.com/tfconform/conform/internal/harness/runner"
)

// A suite is the checks of one implementation. A test framework runs them one by one, and
// perhaps only some, so a check that rests on too few cases asks for the others' results.
type suite struct {
	checks []Check

	mutex   sync.Mutex
	results map[string]*searched // the latest of each property
}

type searched struct {
	*runner.Result
	lapses  []runner.Lapse
	isTaken bool // by its own check
}

// take searches anew, unless another check has just done so.
func (s *suite) take(ctx context.Context, c Check) *searched {
	s.mutex.Lock()
	done := s.results[c.ID]
	isAhead := done != nil && !done.isTaken
	s.mutex.Unlock()
	if !isAhead {
		done = c.search(ctx)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	done.isTaken, s.results[c.ID] = true, done
	return done
}

// gapsOf says why the whole suite is inconclusive, if it is and a result has a part in that.
func (s *suite) gapsOf(ctx context.Context, own *runner.Result) []string {
	_, gaps := runner.Conclude([]*runner.Result{own})
	if len(gaps) == 0 || own.LacksCapability() || own.Verdict == runner.Inconclusive {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var results []*runner.Result
	for _, c := range s.checks {
		if s.results[c.ID] == nil {
			s.results[c.ID] = c.search(ctx)
		}
		results = append(results, s.results[c.ID].Result)
	}
	_, gaps = runner.Conclude(results)
	return gaps
}
