package mutants

// spaceFaults each show in only a few members of a space.
var spaceFaults = []Mutant{
	{
		Name: "third-frame-keeps-its-exits", KilledBy: []string{"execution.every-nest"},
		File: "impl/executor/compile.go",
		Old:  "for _, exit := range frame.Exits {", New: `for _, exit := range frame.Exits {
			if frame.Parent > 0 && c.schedule.Frames[frame.Parent].Parent > 0 { break }`,
	},
}
