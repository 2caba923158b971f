package kernels

import (
	"context"
	"slices"
	"sync"

	"github.com/tfconform/conform/spec"
)

// A Key pairs a Send with a Recv, by their attrs send_device, recv_device and
// tensor_name.
type Key struct{ From, To, Name string }

// A Rendezvous carries tensors from senders to receivers, in order for each key.
// The zero value is empty and ready for concurrent use.
type Rendezvous struct {
	mutex   sync.Mutex
	sent    map[Key][]spec.Tensor
	waiting map[Key][]chan spec.Tensor
	aborted error
}

// Send leaves a tensor, which may be spec.Dead, for one Recv. It never waits.
func (r *Rendezvous) Send(key Key, value spec.Tensor) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.aborted != nil {
		return r.aborted
	}
	if receiver, ok := dequeue(r.waiting, key); ok {
		receiver <- value
	} else {
		enqueue(&r.sent, key, value)
	}
	return nil
}

// Recv takes the oldest tensor sent under key, and waits for one until ctx ends.
func (r *Rendezvous) Recv(ctx context.Context, key Key) (spec.Tensor, error) {
	return r.receive(ctx, key, nil)
}

// Recv is that of the step's rendezvous, which must exist.
func (s *Step) Recv(key Key) (spec.Tensor, error) {
	return s.Rendezvous.receive(s.Context, key, s.OnWait)
}

func (r *Rendezvous) receive(ctx context.Context, key Key, onWait func()) (spec.Tensor, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if value, ok := dequeue(r.sent, key); ok || r.aborted != nil {
		return value, r.aborted
	}
	receiver := make(chan spec.Tensor, 1)
	enqueue(&r.waiting, key, receiver)
	r.mutex.Unlock()
	if onWait != nil {
		onWait()
	}
	select {
	case value, ok := <-receiver:
		if r.mutex.Lock(); ok {
			return value, nil
		}
	case <-ctx.Done():
		r.mutex.Lock()
		if at := slices.Index(r.waiting[key], receiver); at >= 0 {
			r.waiting[key] = slices.Delete(r.waiting[key], at, at+1)
			return spec.Dead, ctx.Err()
		}
		// A sender came in between, and its tensor must not be lost.
		if value, ok := <-receiver; ok {
			return value, nil
		}
	}
	return spec.Dead, r.aborted
}

// Abort makes every waiting and later call fail with cause, which must not be
// nil. The first cause stands.
func (r *Rendezvous) Abort(cause error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.aborted != nil {
		return
	}
	for _, receivers := range r.waiting {
		for _, receiver := range receivers {
			close(receiver)
		}
	}
	r.aborted, r.sent, r.waiting = cause, nil, nil
}

func enqueue[E any](queues *map[Key][]E, key Key, element E) {
	if *queues == nil {
		*queues = map[Key][]E{}
	}
	(*queues)[key] = append((*queues)[key], element)
}

func dequeue[E any](queues map[Key][]E, key Key) (first E, ok bool) {
	queue := queues[key]
	if len(queue) == 0 {
		return first, false
	}
	if queues[key] = queue[1:]; len(queue) == 1 {
		delete(queues, key)
	}
	return queue[0], true
}
