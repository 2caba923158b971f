package oracles

import "context"

// refusalFails turns the refusal of something that is declared into a failure.
func refusalFails(activity string, o Outcome) Outcome {
	if o.Status != Unsupported || o.IsUndeclared() {
		return o
	}
	signature := activity + " is refused"
	summary := signature + ", though all it needs is declared: " + o.Summary
	return Outcome{Status: Failed, Kind: Error, Signature: signature, Summary: summary, Err: o.Err}
}

// refusesOnlyTheFlaw judges an error that a clause allows with any code. The error counts as a refusal
// of the flaw only if askSound, the same request on something without a flaw, succeeds.
func refusesOnlyTheFlaw(ctx context.Context, activity string, askSound func(context.Context) error) Outcome {
	if err := askSound(ctx); err != nil {
		return FailedWith("without the flaw, "+activity, err)
	}
	return Outcome{}
}
