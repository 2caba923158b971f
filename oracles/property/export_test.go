package property

var Executes = executes

func HarmOf(s *Subject) error { return s.harm }
