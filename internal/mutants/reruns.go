package mutants

// rerunFaults each leave something of one run to a later run of the same prepared graph.
var rerunFaults = []Mutant{
	{
		Name: "program-cached-without-fetches", KilledBy: []string{"execution.reruns"},
		File: "impl/executor/rerun.go",
		Old:  `fmt.Sprintf("%q", endpoints)`,
		New:  `fmt.Sprintf("%q %d", endpoints.Feeds, len(endpoints.Fetches))`,
	},
	{
		Name: "feed-kept-from-failed-run", KilledBy: []string{"execution.reruns"},
		File: "impl/executor/rerun.go",
		Old:  "results[i].Values, results[i].Err = s.take(ctx, step)",
		New: `if i > 0 && results[i-1].Err != nil {
			step.Feeds = steps[i-1].Feeds
		}
		results[i].Values, results[i].Err = s.take(ctx, step)`,
	},
	{
		Name: "result-kept-when-only-its-sizes-change", KilledBy: []string{"execution.reruns"},
		File: "impl/executor/rerun.go",
		Old:  "return program.fetch(ctx, values, step.Fetches)",
		New: `results, err := program.fetch(ctx, values, step.Fetches)
		for i, result := range results {
			first := *s.resources.LoadOrStore("results", step.Fetches[i], &result).(*spec.Tensor)
			if len(first.Shape()) == len(result.Shape()) && first.Size() > result.Size() {
				results[i] = first
			}
		}
		return results, err`,
	},
}
