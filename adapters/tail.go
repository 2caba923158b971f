package adapters

import "strings"

const tailSize = 8 << 10

// A tail is a Writer that keeps the last tailSize bytes.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	if excess := len(t.kept) - tailSize; excess > 0 {
		t.kept, t.cut = append(t.kept[:0], t.kept[excess:]...), true
	}
	return len(data), nil
}

func (t *tail) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "\uFFFD"))
	if t.cut {
		return "..." + text
	}
	return text
}
