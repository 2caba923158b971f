package adapters_test

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/spec"
)

func TestMemoryIsCapped(t *testing.T) {
	t.Parallel()
	// Started by a shell, to show that the cap reaches descendants.
	argv := append(adapters.Shell(`"$0" "$@"; exit`), self(t, "serve", "protobuf")...)
	_, err := tell(t.Context(), start(t, argv, adapters.Options{MemoryLimit: 1 << 30}), "hog", "")
	wantOutcome(t, err, spec.ErrCrash, "crashed: exit status")
}

// withGrandchild returns an adapter that starts sleeper and then runs rest, and
// a function that gives the sleeper's process id once the handshake is done.
func withGrandchild(t *testing.T, sleeper, rest string) (argv []string, pid func() int) {
	file := filepath.Join(t.TempDir(), "pid")
	return append(adapters.Shell(sleeper+` & echo $! >"$0"; `+sayHello+rest), file), func() int {
		text, _ := os.ReadFile(file)
		pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
		if err != nil {
			t.Fatal(err)
		}
		return pid
	}
}

// status is empty for a process that is gone.
func status(pid int) string {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if strings.Contains(string(text), ") Z ") {
		return ""
	}
	return string(text)
}

func TestCloseLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	argv, pid := withGrandchild(t, "sleep 600", "wait")
	if err := start(t, argv, adapters.Options{}).Close(); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the grandchild is gone", func() bool { return status(pid()) == "" })
}

func TestKilledHostLeavesNoOrphan(t *testing.T) {
	t.Parallel()
	adapter, pid := withGrandchild(t, "sleep 600", "wait")
	argv := append(self(t, "host"), adapter...)
	host := exec.CommandContext(t.Context(), argv[0], argv[1:]...)
	out, err := host.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := host.Start(); err != nil {
		t.Fatal(err)
	}
	if _, err := bufio.NewReader(out).ReadString('\n'); err != nil || status(pid()) == "" {
		t.Fatalf("the grandchild did not start; error %v", err)
	}
	if err := host.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = host.Wait()
	eventually(t, "the grandchild is gone", func() bool { return status(pid()) == "" })
}

func TestGrandchildOutsideTheGroupDoesNotBlock(t *testing.T) {
	t.Parallel()
	argv, pid := withGrandchild(t, "setsid sleep 3600", `read _; echo garbage; wait`)
	host := start(t, argv, adapters.Options{})
	t.Cleanup(func() { _ = syscall.Kill(pid(), syscall.SIGKILL) })
	eventually(t, "the grandchild has left the group", func() bool { return strings.Contains(status(pid()), "(sleep)") })
	_, err := tell(t.Context(), host, "", "")
	wantOutcome(t, err, spec.ErrAdapter, "garbage")
}
