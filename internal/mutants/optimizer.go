package mutants

// These faults are of the kinds that optimizers and compilers have. Their code is in package wrong.

const (
	widePrograms       = "execution.wide-programs"
	frontEndPrograms   = "execution.front-end-programs"
	rewritablePrograms = "execution.rewritable-programs"
	reruns             = "execution.reruns"
)

const wrongPackage = "github.com/tfconform/conform/internal/mutants/wrong"

var optimizerFaults = []Mutant{
	pass("twins-ignore-flags", "TwinsIgnoreFlags", rewritablePrograms),
	pass("twins-ignore-integers", "TwinsIgnoreIntegers", rewritablePrograms),
	pass("reads-merge-across-calls", "ReadsMergeAcrossCalls", rewritablePrograms),

	pass("division-leaves-loop", "DivisionLeavesLoop", rewritablePrograms),
	pass("look-up-leaves-loop", "LookUpLeavesLoop", rewritablePrograms),
	pass("cheap-branches-both-run", "CheapBranchesBothRun", widePrograms),

	pass("adding-zeros-keeps-shape", "AddingZerosKeepsShape", rewritablePrograms),
	pass("unit-factor-keeps-rank", "UnitFactorKeepsRank", rewritablePrograms),
	pass("scale-folds-into-weights", "ScaleFoldsIntoWeights", rewritablePrograms),
	pass("scale-crosses-convolution", "ScaleCrossesConvolution", rewritablePrograms),
	pass("arg-max-skips-steps", "ArgMaxSkipsSteps", rewritablePrograms),
	pass("casts-merge-by-width", "CastsMergeByWidth", rewritablePrograms),
	pass("transposes-compose-backwards", "TransposesComposeBackwards", rewritablePrograms),
	pass("whole-slice-is-dropped", "WholeSliceIsDropped", rewritablePrograms),
	pass("pads-share-outer-fill", "PadsShareOuterFill", rewritablePrograms),

	pass("folding-prunes-update", "FoldingPrunesUpdate", rewritablePrograms),
	pass("fetch-bypasses-feed", "FetchBypassesFeed", "execution.feeds-any-tensor"),

	tripCount("strides-miss-inclusive-bound", "StridesMissInclusiveBound", frontEndPrograms),
	tripCount("descent-rounds-down", "DescentRoundsDown", frontEndPrograms),
	tripCount("rotated-loop-runs-once", "RotatedLoopRunsOnce", frontEndPrograms),
	tripCount("unrolling-ignores-break", "UnrollingIgnoresBreak", frontEndPrograms),
	tripCount("unrolling-loses-remainder", "UnrollingLosesRemainder", frontEndPrograms),
	tripCount("maximum-iterations-is-ignored", "MaximumIterationsIsIgnored", frontEndPrograms),

	pass("column-is-read-as-row", "ColumnIsReadAsRow", frontEndPrograms),
	pass("backward-loop-fills-forwards", "BackwardLoopFillsForwards", frontEndPrograms),

	pass("empty-stack-loses-item-shape", "EmptyStackLosesItemShape", frontEndPrograms),
	pass("optionals-carry-only-floats", "OptionalsCarryOnlyFloats", frontEndPrograms),
	pass("variable-keeps-roomy-buffer", "VariableKeepsRoomyBuffer", frontEndPrograms),

	pass("loop-keeps-entry-shape", "LoopKeepsEntryShape", frontEndPrograms),
	pass("unknown-dimension-never-stretches", "UnknownDimensionNeverStretches", widePrograms),

	pass("fetched-buffer-is-reused", "FetchedBufferIsReused", widePrograms),
	pass("viewed-buffer-is-reused", "ViewedBufferIsReused", widePrograms),
	pass("listed-buffer-is-reused", "ListedBufferIsReused", frontEndPrograms),

	pass("high-rank-broadcast-tiles", "HighRankBroadcastTiles", widePrograms),
	pass("ninth-operand-wraps", "NinthOperandWraps", widePrograms),
	pass("long-sum-loses-tail", "LongSumLosesTail", widePrograms),
	pass("shards-start-over", "ShardsStartOver", widePrograms),

	pass("shapes-of-first-run-stay", "ShapesOfFirstRunStay", reruns),
	pass("indices-of-first-run-stay", "IndicesOfFirstRunStay", reruns),
	{
		Name: "failed-run-leaves-feeds", KilledBy: []string{reruns},
		File: "impl/executor/executor.go", Import: wrongPackage,
		Old: "slots := m.pushWith(p.main, feeds)\n\tif err := m.run(p.main, p.main.code, slots); err != nil {",
		New: `staged := wrong.StagedIn(p.resources)
			slots := m.pushWith(p.main, staged.Stage(feeds))
			if err := m.run(p.main, p.main.code, slots); err != nil {
				staged.Leave(feeds)`,
	},
}

// pass applies a function of package wrong to each graph and body that the executor compiles.
func pass(name, function string, killedBy ...string) Mutant {
	const start = "c := &compiler{"
	return Mutant{
		Name: name, KilledBy: killedBy, File: "impl/executor/compile.go", Import: wrongPackage, Old: start,
		New: `source := wrong.Apply(wrong.` + function + `, wrong.Source{
				Graph: g, Schedule: schedule, Feeds: feeds, Results: results, CreateKernel: l.createKernel,
			})
			g, schedule, feeds, results = source.Graph, source.Schedule, source.Feeds, source.Results
			l.createKernel = source.CreateKernel
			` + start,
	}
}

// tripCount runs a While's body without its condition, where a function of package wrong counts the trips.
func tripCount(name, function string, killedBy ...string) Mutant {
	const run = "return m.runWhile(&callees[0], &callees[1], out[:len(args)])"
	return Mutant{
		Name: name, KilledBy: killedBy, File: "impl/executor/functions.go", Import: wrongPackage, Old: run,
		New: `cond, body := &callees[0], &callees[1]
			trips, isCounted := wrong.Trips(wrong.` + function + `, cond.body, body.body, m.gather(args, slots))
			if isCounted && cond.misfit == nil && body.misfit == nil {
				own := m.push(body.routine)
				for range trips {
					copy(own[firstArgument:], out[:len(args)])
					if err := m.call(body, own); err != nil {
						return err
					}
					copySlots(out, own, body.results)
				}
				m.depth--
				return nil
			}
			` + run,
	}
}
