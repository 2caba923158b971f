package campaign

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfconform/conform/corpus"
	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/core/shell"
	"github.com/tfconform/conform/internal/families/program"
	"github.com/tfconform/conform/oracles"
	"github.com/tfconform/conform/spec"
)

// Sources returns the runs that a campaign varies: the corpus's ordinary programs, and
// the case folders and graph files under dirs. It tells log of those that it cannot use.
func Sources(dirs []string, log io.Writer) (sources []spec.Run, err error) {
	for _, c := range corpus.BuiltIn() {
		// Variations of a fault's case would only find that fault.
		if c.FailsOn == nil && c.Property == "" && c.Want != nil {
			sources = append(sources, c.Run)
		}
	}
	for _, dir := range dirs {
		own, err := sourcesUnder(dir, log)
		if err != nil {
			return nil, err
		}
		if len(own) == 0 {
			return nil, fmt.Errorf("%s holds no case or graph (.pb, .pbtxt) of which the model can answer any part exactly", dir)
		}
		// However few they are, they get about as many cases as the corpus.
		sources = append(sources, slices.Repeat(own, max(1, len(corpus.BuiltIn())/len(own)))...)
	}
	return sources, nil
}

func sourcesUnder(dir string, log io.Writer) (sources []spec.Run, err error) {
	warn := func(text string) { fmt.Fprintln(log, "warning:", shell.Printable(text)) }
	use := func(name string, run spec.Run) {
		if canMutate(run) {
			sources = append(sources, run)
		} else {
			warn(name + " is not used, since the model answers none of its variations exactly")
		}
	}
	cases, err := corpus.ReadAll(dir)
	if err != nil {
		return nil, err
	}
	isCase := map[string]bool{}
	for _, c := range cases {
		if isCase[c.Name] = true; c.Graph != nil {
			use(c.Name, c.Run)
		}
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case err != nil:
			return fmt.Errorf("%s: %w", dir, err)
		case isCase[path]:
			return fs.SkipDir
		case entry.IsDir() || extension != ".pb" && extension != ".pbtxt":
			return nil
		}
		if g, err := load.Graph(path); err != nil {
			warn(err.Error()) // a model's folder holds other messages too
		} else {
			use(path, program.WithFeeds(g))
		}
		return nil
	})
	return sources, err
}

// canMutate reports whether the model can answer some variations of a run.
func canMutate(run spec.Run) bool {
	mutations := oracles.Lookup("execution.matches-model").Mutations([]spec.Run{run})
	for seed := range 100 {
		if _, decided := mutations.Example(seed).Case(); decided {
			return true
		}
	}
	return false
}
