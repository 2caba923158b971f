package runner

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is every Nth position of a seed's stream. The zero value is all of them.
type Shard struct{ offset, others int }

// Shards returns all the shards of a stream that is cut into so many.
func Shards(count int) (shards []Shard) {
	for offset := range count {
		shards = append(shards, Shard{offset, count - 1})
	}
	return shards
}

// Count returns how many shards the stream is cut into.
func (s Shard) Count() int { return s.others + 1 }

// position returns where in the stream the shard's i-th case is.
func (s Shard) position(i int) int { return i*s.Count() + s.offset }

// Share returns how many of the stream's first so many positions are the shard's.
func (s Shard) Share(positions int) int {
	if positions <= s.offset {
		return 0
	}
	return (positions-s.offset-1)/s.Count() + 1
}

// overlaps reports whether two shards have any position in common.
func (s Shard) overlaps(other Shard) bool {
	divisor, rest := s.Count(), other.Count()
	for rest != 0 {
		divisor, rest = rest, divisor%rest
	}
	return (s.offset-other.offset)%divisor == 0
}

// String gives the shard as I/N.
func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.offset+1, s.Count()) }

// MarshalText implements encoding.TextMarshaler.
func (s Shard) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads I/N. Some CI systems count jobs from 0, so 0/N is N/N.
func (s *Shard) UnmarshalText(text []byte) error {
	before, after, _ := strings.Cut(string(text), "/")
	index, badIndex := strconv.ParseUint(before, 10, 16)
	count, badCount := strconv.ParseUint(after, 10, 16)
	if badIndex != nil || badCount != nil || count == 0 || index > count {
		return errors.New("a shard is I/N, such as 2/4, with I at most N and N from 1 to 65535")
	}
	*s = Shard{offset: int((index + count - 1) % count), others: int(count - 1)}
	return nil
}
