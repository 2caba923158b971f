//go:build unix

package adapters_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfconform/conform/adapters"
	"github.com/tfconform/conform/spec"
)

// sayHello starts an adapter that is written for the shell.
const sayHello = `echo '{"protocol":1,"framing":"json","name":"sh","capabilities":["execution","canonical-key"]}'; `

// failing answers a ping, which is nine bytes long, and meets the start of any
// other request with action.
func failing(action string) []string {
	return adapters.Shell(sayHello + `peek() { dd bs=1 count=9 2>/dev/null; }
		case $(peek) in *}) echo '{"id":1}'; peek >/dev/null;; esac; ` + action)
}

func TestBadHandshakes(t *testing.T) {
	t.Parallel()
	for command, text := range map[string]string{
		`echo no module named x >&2; exit 4`:     "exit status 4\nno module named x",
		`no-such-adapter`:                        "exit status 127",
		`printf Loading; sleep 600`:              `got "Loading"`,
		`yes`:                                    `got "y\n`,
		`sleep 600`:                              "no answer before the deadline",
		`echo '{"protocol":2,"framing":"json"}'`: "protocol 2",
		`echo '{"protocol":1,"framing":"xml"}'`:  `unknown framing "xml"`,
		`echo '{"protocol":1,"framing":"json","dtypes":["real"]}'`: `unknown dtype "real"`,
	} {
		_, err := adapters.Start(t.Context(), adapters.Shell(command), adapters.Options{Timeout: brief})
		wantOutcome(t, err, spec.ErrAdapter, text)
	}
	_, err := adapters.Start(t.Context(), []string{"no-such-adapter"}, adapters.Options{})
	wantOutcome(t, err, spec.ErrAdapter, "no-such-adapter")
	_, err = adapters.Start(t.Context(), nil, adapters.Options{})
	wantOutcome(t, err, spec.ErrAdapter, "empty")
}

func TestContextBoundsOnlyTheStart(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if _, err := adapters.Start(ctx, adapters.Shell("sleep 600"), adapters.Options{Timeout: time.Hour}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}

	var log strings.Builder
	ctx, cancel = context.WithCancel(t.Context())
	host, err := adapters.Start(ctx, self(t, "serve", "json"), adapters.Options{Log: &log})
	cancel()
	if err != nil {
		t.Fatal(err)
	}
	_, err = tell(t.Context(), host, "", "")
	if err := errors.Join(err, host.Close()); err != nil || log.Len() > 0 {
		t.Errorf("got error %v and log %q", err, &log)
	}
}

func TestUndeclaredCapabilities(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	host := start(t, adapters.Shell(`echo '{"protocol":1,"framing":"json","capabilities":["execute"]}'; read _`), adapters.Options{Log: &log})
	if got := spec.Describe(host).Capabilities; len(got) > 0 || !strings.Contains(log.String(), `"execute"`) {
		t.Errorf("got capabilities %v and log %q", got, &log)
	}
	_, err := host.Execute(t.Context(), spec.Run{})
	wantOutcome(t, err, spec.ErrUnsupported, "execution")
}

func TestAHandshakeWithoutCapabilitiesHasNone(t *testing.T) {
	t.Parallel()
	for _, field := range []string{``, `,"capabilities":[]`} {
		host := start(t, adapters.Shell(`echo '{"protocol":1,"framing":"json"`+field+`}'; read _`), adapters.Options{})
		if got := spec.Describe(host).Capabilities; len(got) > 0 {
			t.Errorf("with %q, the capabilities are %v", field, got)
		}
	}
}

func TestBadResponses(t *testing.T) {
	t.Parallel()
	const output = `{"id":1,"outputs":{"values":[%s]}}`
	for response, text := range map[string]string{
		`Epoch 1/10`:                           `got "Epoch 1/10`,
		`{"id":9,"outputs":{}}`:                "id 9",
		`{"id":1,"hash":"3"}`:                  `"execute" was answered with the result "hash"`,
		`{"id":1}`:                             `the result "none"`,
		`{"id":1,"error":{"code":"OK"}}`:       `the code "OK"`,
		`{"id":1,"error":{"code":"KeyError"}}`: `the code "KeyError"`,
		`{"id":1,"fault":"my mistake"}`:        "my mistake",
		fmt.Sprintf(output, ``):                "0 outputs for 1 fetches",
		fmt.Sprintf(output, `{}`):              "exactly one of",
		fmt.Sprintf(output, `{"tensor":{}}`):   "undecodable tensor",
	} {
		host := start(t, adapters.Shell(sayHello+`read _; echo '`+response+`'; read _`), adapters.Options{})
		_, err := host.Execute(t.Context(), spec.Run{Fetches: []string{"x"}})
		wantOutcome(t, err, spec.ErrAdapter, text)
		if _, coded := errors.AsType[*spec.Error](err); coded {
			t.Errorf("%v passes for the implementation's error", err)
		}
	}
}

func TestFailuresMidRequest(t *testing.T) {
	t.Parallel()
	// More than a pipe holds, so that an adapter that stops reading blocks the write.
	large := strings.Repeat("x", 1<<20)
	for name, test := range map[string]struct {
		action  string
		outcome error
		text    string
	}{
		"signal":            {`echo dying >&2; kill -s SEGV $$`, spec.ErrCrash, "crashed: signal: segmentation fault\ndying"},
		"clean exit":        {`exit 0`, spec.ErrCrash, "crashed: exit status 0"},
		"half an answer":    {`printf '{"id":'; exit 1`, spec.ErrCrash, "crashed: exit status 1"},
		"much noise":        {`yes | head -c 1000000 >&2; echo end >&2; exit 1`, spec.ErrCrash, "y\nend"},
		"pipes left behind": {`exec 3<&0; sleep 600 <&3 & exit 1`, spec.ErrCrash, "crashed: exit status 1"},
		"never reads":       {`sleep 600`, spec.ErrTimeout, "timed out"},
		"closes its output": {`exec >&-; cat >/dev/null`, spec.ErrAdapter, "closed its standard output"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := tell(t.Context(), start(t, failing(test.action), adapters.Options{Timeout: brief}), large, "")
			wantOutcome(t, err, test.outcome, test.text)
			if size := len(err.Error()); size > 10_000 {
				t.Errorf("the message has %d bytes", size)
			}
		})
	}
}

func TestHostGivesUpOnAnAdapterThatAnswersNoPing(t *testing.T) {
	t.Parallel()
	starts := filepath.Join(t.TempDir(), "starts")
	host := start(t, append(adapters.Shell(`printf x >>"$0"; `+sayHello), starts), adapters.Options{})
	for range 20 {
		_, err := tell(t.Context(), host, "", "")
		wantOutcome(t, err, spec.ErrAdapter, "did not answer a ping")
	}
	if record, err := os.ReadFile(starts); err != nil || len(record) != 4 {
		t.Errorf("got %d starts and error %v, want the first and three more", len(record), err)
	}
}

func TestAdapterMayNotChangeVersion(t *testing.T) {
	t.Parallel()
	host := start(t, adapters.Shell(`echo '{"protocol":1,"framing":"json","version":"'$$'","capabilities":["hash"]}'`), adapters.Options{})
	_, err := host.HashFunction(t.Context(), nil)
	wantOutcome(t, err, spec.ErrAdapter, "is now")
}
