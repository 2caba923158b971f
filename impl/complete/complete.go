// Package complete adds the distributed runtime to impl.Reference, which leaves it
// out so that its importers do not link gRPC.
package complete

import (
	"context"
	"net"
	"strconv"
	"sync"

	"google.golang.org/grpc/test/bufconn"

	"github.com/tfconform/conform/impl"
	"github.com/tfconform/conform/impl/distributed"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/impl/internal/runtimescript"
	"github.com/tfconform/conform/spec/protocol"
)

// Reference has every capability. Its zero value is ready for use.
type Reference struct{ impl.Reference }

// PlayDistributed implements spec.DistributedRuntime. Its workers speak gRPC over
// connections in memory, so a check needs no port and costs no process.
func (Reference) PlayDistributed(ctx context.Context, script *protocol.RuntimeScript) (*protocol.RuntimeTrace, error) {
	return runtimescript.Play(ctx, script, startWorkers)
}

type workers struct {
	*distributed.Cluster
	all     []*distributed.Worker
	serving sync.WaitGroup
}

func startWorkers(devices []string, create funcruntime.KernelCreator) (_ runtimescript.Workers, err error) {
	const bufferSize = 4 << 10
	w, addresses, listeners := &workers{}, map[string]string{}, map[string]*bufconn.Listener{}
	for i, device := range devices {
		process, err := funcruntime.NewProcess(funcruntime.Config{Devices: []string{device}, KernelCreator: create})
		if err != nil {
			return nil, err
		}
		addresses[device] = "worker" + strconv.Itoa(i)
		w.all, listeners[addresses[device]] = append(w.all, distributed.NewWorker(process)), bufconn.Listen(bufferSize)
	}
	w.Cluster, err = distributed.NewCluster(distributed.Options{
		Addresses: addresses,
		Dial: func(ctx context.Context, address string) (net.Conn, error) {
			return listeners[address].DialContext(ctx)
		},
	})
	if err != nil {
		return nil, err
	}
	for i, device := range devices {
		w.serving.Go(func() { _ = w.all[i].Serve(listeners[addresses[device]]) }) // its callers see any failure
	}
	return w, nil
}

func (w *workers) Stop(worker int) { w.all[worker].Stop() }

// Finish keeps the connections open until the end, because closing one would stop
// the runs that a cancellation has failed to.
func (w *workers) Finish(ctx context.Context) {
	for _, worker := range w.all {
		stopAtEnd := context.AfterFunc(ctx, worker.Stop)
		worker.Drain()
		stopAtEnd()
	}
	w.Close()
	w.serving.Wait()
}
