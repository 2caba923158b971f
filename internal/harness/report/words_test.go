package report

import "testing"

func TestMarkdownShowsJustTheText(t *testing.T) {
	for text, want := range map[string]string{
		"__init__ of a_b":          `\_\_init\_\_ of a_b`,
		"@someone, #12":            `\@someone, \#12`,
		"<b>[x](http://y)\n|*www.": `\<b\>\[x\](http:\//y) \|\*www\.`,
	} {
		if got := Inline(text); got != want {
			t.Errorf("%q gives %s, want %s", text, got, want)
		}
	}
}
