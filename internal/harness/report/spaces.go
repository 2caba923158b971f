package report

import (
	"fmt"

	"github.com/tfconform/conform/internal/harness/runner"
)

// A CheckedSpace is how much of a property's space a certificate covers.
type CheckedSpace struct {
	Property string `json:"property"`
	runner.Extent
}

// DescribeExtent says how much of a space was checked, and what became of the other members that were tried.
func DescribeExtent(e runner.Extent) string {
	text := fmt.Sprintf("checked all %s %s", Number(e.Size), e.Of)
	if !e.All {
		share := percent(float64(e.Checked) / float64(e.Size))
		text = fmt.Sprintf("checked %s of %s %s (%s)", Number(e.Checked), Number(e.Size), e.Of, share)
	}
	if e.Failed > 0 {
		text += ", of which " + Number(e.Failed) + " failed"
	}
	for _, part := range []struct {
		count int
		what  string
	}{
		{e.Undeclared, "undeclared"},
		{e.Undecided, "without a case that has one right answer"},
		{e.Unanswered, "refused or inconclusive"},
		{e.Untried, "not tried"},
	} {
		if part.count > 0 {
			text += fmt.Sprintf("; %s %s", Number(part.count), part.what)
		}
	}
	return text
}
