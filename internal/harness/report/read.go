package report

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/tfconform/conform/internal/core/load"
	"github.com/tfconform/conform/internal/harness/runner"
)

// FileName is the name of a report or a matrix in its folder.
const FileName = "report.json"

// A report may come from anywhere, so its paths have one plain form.
var (
	findingPath = regexp.MustCompile(`^findings/\w[\w.+-]*$`)
	columnPath  = regexp.MustCompile(`^` + ColumnsFolder + `/\w[\w.+-]*$`)
)

// A source is a report and the folder that holds its findings.
type source struct {
	*Report
	Dir string
}

// readFolder returns the report in dir, or each of those that a matrix there lists.
func readFolder(dir string) ([]source, error) {
	info, err := os.Stat(dir)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: no such folder of results: %w", dir, errors.Unwrap(err))
	case !info.IsDir() && filepath.Base(dir) == FileName:
		dir = filepath.Dir(dir)
	case !info.IsDir():
		return nil, fmt.Errorf("%s is a file; give the folder that holds %s", dir, FileName)
	}
	folders := []string{"."}
	var matrix Matrix
	if readJSON(dir, FileName, &matrix) == nil && matrix.Format == formatVersion && len(matrix.Columns) > 0 {
		folders = nil
		for _, column := range matrix.Columns {
			if !columnPath.MatchString(column.Folder) {
				return nil, fmt.Errorf("%s: %q is not a folder under %s/", filepath.Join(dir, FileName), column.Folder, ColumnsFolder)
			}
			folders = append(folders, column.Folder)
		}
	}
	var sources []source
	for _, folder := range folders {
		r, err := Read(dir, filepath.Join(folder, FileName))
		if err != nil {
			return nil, err
		}
		sources = append(sources, source{r, filepath.Join(dir, folder)})
	}
	return sources, nil
}

// Read reads and checks the report that is named so in dir.
func Read(dir, name string) (*Report, error) {
	var header struct{ Format int }
	r := &Report{}
	err := readJSON(dir, name, &header)
	switch {
	case err != nil:
	case header.Format == 0:
		err = errors.New(`it has no "format", so it is no report of conform`)
	case header.Format != formatVersion:
		err = fmt.Errorf("format %d is not one that this version of conform reads", header.Format)
	default:
		if err = readJSON(dir, name, r); err == nil {
			err = r.validate()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, name), err)
	}
	return r, nil
}

func readJSON(dir, name string, into any) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // only read
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return errors.New("it is not a plain file")
	}
	text, err := load.Text(root.FS(), filepath.ToSlash(name))
	if err != nil {
		return err
	}
	return load.JSON(text, into)
}

func (r *Report) validate() error {
	if r.Implementation.Name == "" {
		return errors.New("it names no implementation, so it is no report of conform")
	}
	seen := map[string]bool{}
	for _, p := range r.Properties {
		if p == nil || p.ID == "" {
			return errors.New("a property has no id")
		}
		if seen[p.ID] {
			return fmt.Errorf("property %s is listed twice", p.ID)
		}
		seen[p.ID] = true
		if slices.Contains(p.Findings, nil) {
			return fmt.Errorf("property %s: a finding names no case", p.ID)
		}
		p.Upgrade()
		if err := validateResult(p); err != nil {
			return fmt.Errorf("property %s: %w", p.ID, err)
		}
	}
	return nil
}

func validateResult(p *runner.Result) error {
	saved := cmp.Or(p.Corpus, &runner.Tally{})
	switch {
	case !slices.Contains(runner.Verdicts, p.Verdict):
		return fmt.Errorf("the verdict %q is none of %q", p.Verdict, runner.Verdicts)
	case min(p.Generated, p.Next, saved.Cases, p.Cases-saved.Cases, p.Unsupported-saved.Unsupported, p.Inconclusive-saved.Inconclusive) < 0:
		return errors.New("a count is negative")
	case !p.IsSound() || !saved.IsSound():
		return errors.New("its counts do not add up")
	case p.Verdict == runner.Pass && len(p.Findings) > 0:
		return errors.New("it passes, but has findings")
	case p.Verdict == runner.Pass && p.Excused > 0, p.Verdict != runner.Fail && p.Failed > 0 && len(p.Findings) == 0:
		return errors.New("it has failed cases, but no finding")
	}
	for name, score := range p.Scores {
		if score == nil {
			return fmt.Errorf("the score %s is null", name)
		}
	}
	for _, f := range p.Findings {
		if f.Path == "" {
			return errors.New("a finding names no case")
		}
		if !findingPath.MatchString(f.Path) {
			return fmt.Errorf("the case %q of a finding is not a folder under findings/", f.Path)
		}
	}
	return nil
}

// checkFindings makes sure that each finding's folder is there, inside the source's,
// and that no link leads out of it.
func (s source) checkFindings() error {
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // only read
	for _, p := range s.Properties {
		for _, f := range p.Findings {
			err := fs.WalkDir(root.FS(), f.Path, func(name string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil, entry.IsDir():
					return err
				case name == f.Path:
					return fmt.Errorf("%s is not a folder", name)
				case !entry.Type().IsRegular():
					return fmt.Errorf("%s is not a plain file", name)
				}
				return nil
			})
			if err != nil {
				return fmt.Errorf("%s: a finding of %s cannot be copied: %w", s.Dir, p.ID, err)
			}
		}
	}
	return nil
}
