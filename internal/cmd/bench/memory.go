package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"google.golang.org/protobuf/proto"
)

type memoryResult struct {
	Op    string `json:"op"`
	Bytes int64  `json:"peak_bytes"`
}

// peakMemory returns the most that was resident in the process that decoded the
// graph and did op. That is this one or an adapter, and it must have done nothing else.
func peakMemory(ctx context.Context, name, command, op, file string) (int64, error) {
	t, release, err := open(ctx, name, command) // first, as a child starts from its parent's peak
	if err != nil {
		return 0, err
	}
	defer release()
	g, err := loadFor(op, file)
	if err != nil {
		return 0, err
	}
	if _, isHere := t.(reference); !isHere {
		if _, err := t.Bench(ctx, op, g, 0); err != nil {
			return 0, err
		}
		release()
		return childrensPeak()
	}
	once, err := operations[op](ctx, g)
	if err == nil {
		err = once()
	}
	if err != nil {
		return 0, err
	}
	return ownPeak()
}

// memoryNodes leaves room under limits.Nodes for a shape's last step and its functions.
const memoryNodes = 999_900

func (t *table) printMemory(ctx context.Context) error {
	folder, err := os.MkdirTemp("", "bench")
	if err != nil {
		return fmt.Errorf("%w: %w", errMachine, err)
	}
	defer os.RemoveAll(folder) //nolint:errcheck // a temporary folder
	fmt.Fprintln(t.out, "| A million nodes | Reference | TensorFlow | Share |\n|---|--:|--:|--:|")
	for _, r := range memoryRows {
		if !t.only.MatchString(r.String()) {
			continue
		}
		file := filepath.Join(folder, "graph.pb")
		if err := t.write(ctx, r, memoryNodes, file); err != nil {
			return err
		}
		var mebibytes [2]float64
		for i, name := range [...]string{"reference", "tensorflow"} {
			result, err := measureAfresh(ctx, name, r.op, file)
			if err != nil {
				return fmt.Errorf("%w %v on %s: %w", errMachine, r, name, err)
			}
			mebibytes[i] = float64(result.Bytes) / (1 << 20)
		}
		fmt.Fprintf(t.out, "| `%v` | %.0f MiB | %.0f MiB | %.2f |\n", r, mebibytes[0], mebibytes[1], mebibytes[0]/mebibytes[1])
	}
	return nil
}

func (t *table) write(ctx context.Context, r row, size int, file string) error {
	g, err := r.graph(ctx, size, t.seed)
	if err != nil {
		return err
	}
	wire, err := proto.Marshal(g)
	if err != nil {
		return err
	}
	return os.WriteFile(file, wire, 0o600)
}

// measureAfresh runs peakMemory in a new process.
func measureAfresh(ctx context.Context, name, op, file string) (result memoryResult, err error) {
	self, err := os.Executable()
	if err != nil {
		return result, err
	}
	cmd := exec.CommandContext(ctx, self, "--memory", "--impl", name, op, file)
	cmd.Stderr = os.Stderr
	output, err := cmd.Output()
	if err != nil {
		return result, err
	}
	return result, json.Unmarshal(output, &result)
}
