package mutants

const (
	runtimeProcess     = "impl/funcruntime/process.go"
	runtimeInstantiate = "impl/funcruntime/instantiate.go"
	runtimeRun         = "impl/funcruntime/run.go"
)

var runtimeFaults = []Mutant{
	{
		Name: "refused-run-calls-back-twice", KilledBy: []string{"runtime.run-gives-results"},
		File: runtimeRun,
		Old:  "done(nil, err)\n", New: "done(nil, err)\ndone(nil, err)\n",
	},
	{
		Name: "state-handle-left-out-of-key", KilledBy: []string{"runtime.handles-are-shared", "runtime.state-follows-handle"},
		File: runtimeInstantiate,
		Old:  ", StateHandle: opts.StateHandle}", New: "}",
	},
	{
		Name: "callees-shared-between-state-handles", KilledBy: []string{"runtime.state-handle-covers-callees"},
		File: "impl/executor/call.go",
		Old:  "l, key := &linker{library: library, createKernel: createKernel},",
		New: `shared, _ := linkers.LoadOrStore(library, &linker{library: library, createKernel: createKernel})
			return prepareWith(shared.(*linker), ref, body, schedule)
		}
		var linkers sync.Map
		func prepareWith(shared *linker, ref *pb.NameAttrList, body *graph.Body, schedule *graph.Schedule) (*Function, error) {
			l, key := shared,`,
	},
	{
		Name: "release-never-frees", KilledBy: []string{"runtime.release-frees-state"},
		File: runtimeInstantiate,
		Old:  "found.references > 0 {", New: "found.references >= 0 {",
	},
	{
		Name: "look-up-and-count-are-separate-steps", KilledBy: []string{"runtime.callers-may-race"},
		File: runtimeInstantiate,
		Old:  "\tfound.references++\n\treturn found\n}\n",
		// The gap is widened, and most for a look-up that hits, so that a finding replays.
		// After ample calls for that, it is widened only where callers overlap, or the other cases would crawl.
		New: `seen := calls.Add(1)
			p.mutex.Unlock()
			runtime.Gosched()
			if seen < 1000 || calls.Load() != seen && gaps.Add(1) < 1000 {
				gap, _ := context.WithTimeout(context.Background(), 2e5)
				if found != fresh { gap, _ = context.WithTimeout(context.Background(), 5e6) }
				<-gap.Done()
			}
			p.mutex.Lock()
			found.references++
			return found
		}
		var calls, gaps atomic.Int32
		`, Import: "runtime sync/atomic",
	},
	{
		Name: "overlay-falls-back-on-library", KilledBy: []string{"runtime.overlay-replaces-library"},
		File: runtimeInstantiate,
		Old:  "\tif shared := p.acquire", New: "if key.library.Find(f.GetName()) == nil { key.library = r.Library() }\nif shared := p.acquire",
	},
	{
		Name: "kernels-made-for-calling-device", KilledBy: []string{"runtime.target-picks-device"},
		File: runtimeInstantiate,
		Old:  "fresh.runtime.prepare(", New: "r.prepare(",
	},
	{
		Name: "step-container-ignored", KilledBy: []string{"runtime.step-reaches-kernels"},
		File: runtimeRun,
		Old:  "if step.Container == nil {", New: "{",
	},
	{
		Name: "statistics-list-dead-nodes", KilledBy: []string{"runtime.statistics-list-executions"},
		File: "impl/executor/observe.go",
		Old:  "return arrived == live", New: "return arrived != absent",
	},
	{
		Name: "dead-send-revives-tensor", KilledBy: []string{"runtime.rendezvous-delivers"},
		File: "impl/executor/transfer.go",
		Old:  "value = spec.Dead", New: "value = spec.Scalar(int64(0))",
	},
	{
		Name: "created-rendezvous-not-used", KilledBy: []string{"runtime.created-rendezvous-is-private"},
		File: runtimeRun,
		Old:  "step.Rendezvous = new(kernels.Rendezvous)", New: "opts.Rendezvous = new(kernels.Rendezvous)",
	},
	{
		Name: "cancelled-loop-returns-values", KilledBy: []string{"runtime.cancellation-ends-run"},
		File: "impl/executor/functions.go",
		// It shows wherever in an iteration the cancellation falls, so that a finding replays.
		Old: "variables []slot) error {\n\tif cond.misfit != nil {",
		New: `variables []slot) (failure error) {
			defer func(depth int) {
				if m.step.Context.Err() != nil { m.depth, failure = depth, nil }
			}(m.depth)
			if cond.misfit != nil {`,
	},
	{
		Name: "creator-error-falls-through", KilledBy: []string{"runtime.creator-comes-first"},
		File: "impl/executor/ops.go",
		Old:  "kernel != nil || err != nil {", New: "kernel != nil {",
	},
	{
		Name: "body-given-for-other-device", KilledBy: []string{"runtime.describes-itself"},
		File: runtimeInstantiate,
		Old:  "err == nil && found.runtime == r {", New: "err == nil && found.runtime != nil {",
	},
	{
		Name: "clone-shares-library", KilledBy: []string{"runtime.clone-is-independent"},
		File: runtimeProcess,
		Old:  "config.Library = config.Library.Clone()", New: "",
	},
	{
		Name: "overlay-kernels-find-functions-in-base", KilledBy: []string{"runtime.overlay-replaces-library"},
		File: runtimeInstantiate, Import: "google.golang.org/protobuf/proto",
		Old: "var custom kernels.Factory",
		// An executor has one library, so the base's functions join the overlay under names of their own.
		New: `if library != r.Library() {
				overlay, base := proto.CloneOf(library.Proto()), proto.CloneOf(r.Library().Proto())
				for _, def := range base.Function {
					def.Signature.Name += "InBase"
				}
				overlay.Function = append(overlay.Function, base.Function...)
				for _, def := range overlay.Function {
					for _, n := range def.NodeDef {
						for _, value := range n.Attr {
							for ref := range value.Funcs() {
								ref.Name += "InBase"
							}
						}
					}
				}
				library, _ = function.NewLibrary(overlay)
			}
			var custom kernels.Factory`,
	},
}

var distributedFaults = []Mutant{
	{
		Name: "remote-error-loses-its-code", KilledBy: []string{"distributed.remote-equals-local"},
		File: "impl/distributed/wire.go",
		Old:  "Code: spec.Code(failure.Code)", New: "Code: spec.Unknown",
	},
	{
		Name: "worker-keeps-its-statistics", KilledBy: []string{"distributed.remote-equals-local"},
		File: "impl/distributed/worker.go",
		Old:  "if request.CollectStats {", New: "if false {",
	},
	{
		Name: "remote-key-leaves-out-target", KilledBy: []string{"distributed.handles-follow-target"},
		File: runtimeInstantiate,
		Old:  "Target: opts.Target,", New: "Target: map[bool]string{true: opts.Target}[p.Runtime(opts.Target) != nil],",
	},
	{
		Name: "worker-ignores-cancellation", KilledBy: []string{"distributed.cancellation-crosses"},
		File: "impl/distributed/worker.go",
		Old:  "r.Call(ctx, h, args, opts)", New: "r.Call(context.WithoutCancel(ctx), h, args, opts)", Hangs: true,
	},
	{
		Name: "lost-worker-gives-internal", KilledBy: []string{"distributed.lost-worker-is-unavailable"},
		File: "impl/distributed/cluster.go",
		Old:  "spec.Errorf(spec.Unavailable,", New: "spec.Errorf(spec.Internal,",
	},
}
