package distributed_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tfconform/conform/impl/distributed"
	"github.com/tfconform/conform/impl/funcruntime"
	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

func instantiateEcho(ctx context.Context, t *testing.T, cluster *distributed.Cluster) error {
	opts := funcruntime.InstantiateOptions{Target: "a"}
	_, err := cluster.Instantiate(ctx, testLibrary(t), &pb.NameAttrList{Name: "Echo"}, opts)
	return err
}

// holds reports whether the worker has its nth instantiation, once all has come to rest.
func (l *link) holds(n funcruntime.Handle) bool {
	synctest.Wait()
	return l.process.Runtime("a").Body(n) != nil
}

func TestInstantiationsLastAsLongAsTheirCaller(t *testing.T) {
	for name, leave := range map[string]func(*link, *distributed.Cluster){
		"closes": func(_ *link, cluster *distributed.Cluster) { cluster.Close() },
		"falls silent": func(l *link, _ *distributed.Cluster) {
			l.cut.Store(true)
			time.Sleep(3 * time.Minute)
		},
	} {
		overLink(t, func(t *testing.T, l *link, cluster *distributed.Cluster) {
			if err := instantiateEcho(t.Context(), t, cluster); err != nil {
				t.Fatal(err)
			}
			if time.Sleep(2 * time.Hour); !l.holds(0) {
				t.Error("an idle caller has lost its instantiation")
			}
			if leave(l, cluster); l.holds(0) {
				t.Errorf("the instantiation stays after its caller %s", name)
			}
		})
	}
}

func TestAnInstantiationCancelledAfterTheReplyIsFreed(t *testing.T) {
	overLink(t, func(t *testing.T, l *link, cluster *distributed.Cluster) {
		if err := instantiateEcho(t.Context(), t, cluster); err != nil {
			t.Fatal(err)
		}
		synctest.Wait()
		l.delay.Store(int64(time.Second))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second/2)
		defer cancel()
		if err := instantiateEcho(ctx, t, cluster); spec.CodeOf(err) != spec.DeadlineExceeded || !l.holds(1) {
			t.Fatalf("got %v; want the deadline to pass while the reply is on its way", err)
		}
		if time.Sleep(10 * time.Second); l.holds(1) || !l.holds(0) {
			t.Errorf("the cancelled one is kept: %t; the other: %t", l.holds(1), l.holds(0))
		}
	})
}
