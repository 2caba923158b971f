package feature

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/ops"
	"github.com/tfconform/conform/spec/pb"
)

// A quirk is a feature that is spelt out, as "Op:conditions" or "Op.operand:conditions",
// so that an adapter can state what its runtime refuses. docs/profiles.md has the conditions.
type quirk struct {
	op, operand string // anyOp and "" match all
	onlyValid   bool
	attrs       []setting
	conditions  []func(*inspection, operand) bool
}

const anyOp = "*"

var (
	errNoQuirk = errors.New(`it is no feature, and neither like "Sub:float64" nor like "Slice.input:rank=0"`)
	comparison = regexp.MustCompile(`^(rank|size)([<=>])(\d{1,9})$`)
	measures   = map[string]func(spec.Tensor) int{
		"rank": func(t spec.Tensor) int { return len(t.Shape()) },
		"size": spec.Tensor.Size,
	}
	words = map[string]func(*inspection, operand) bool{
		"computed":  func(_ *inspection, o operand) bool { return o.source.GetOp() != "Const" },
		"constant":  func(_ *inspection, o operand) bool { return o.source.GetOp() == "Const" },
		"negative":  func(_ *inspection, o operand) bool { return hasNegative(o.value) },
		"broadcast": mayBroadcast,
	}
)

func parseQuirk(entry string) (q quirk, err error) {
	place, conditions, _ := strings.Cut(entry, ":")
	q.op, q.operand, _ = strings.Cut(place, ".")
	for text := range strings.SplitSeq(conditions, ",") {
		attr, value, isAttr := strings.Cut(text, "=")
		switch parts := comparison.FindStringSubmatch(text); {
		case text == "valid":
			q.onlyValid = true
		case words[text] != nil:
			q.conditions = append(q.conditions, words[text])
		case parts != nil:
			bound, _ := strconv.Atoi(parts[3]) // it is a few digits
			order := strings.Index("<=>", parts[2]) - 1
			q.conditions = append(q.conditions, func(_ *inspection, o operand) bool {
				return !o.value.IsDead() && cmp.Compare(measures[parts[1]](o.value), bound) == order
			})
		case isAttr:
			q.attrs = append(q.attrs, setting{attr, value})
		default:
			return q, errNoQuirk
		}
	}
	return q, nil
}

// check returns an error if no node can match, as the entry then has a misprint.
func (q quirk) check() error {
	candidates := []string{q.op}
	if q.op == anyOp {
		candidates = ops.Names()
	} else if ops.Lookup(q.op) == nil {
		return fmt.Errorf("%q is not an op of TensorFlow", q.op)
	}
	isOperand := func(arg *pb.OpDef_ArgDef) bool { return arg.GetName() == q.operand }
	for _, op := range candidates {
		def := ops.Lookup(op).Def
		isAlien := func(s setting) bool { return !slices.ContainsFunc(def.GetAttr(), s.suits) }
		if (q.operand == "" || slices.ContainsFunc(def.GetInputArg(), isOperand)) &&
			!slices.ContainsFunc(q.attrs, isAlien) {
			return nil
		}
	}
	return errors.New("the op has no such operand, or no attr that can have that value")
}

func (q quirk) matches(n *pb.NodeDef) bool {
	differs := func(s setting) bool { return !s.isOf(n) }
	return (q.op == anyOp || q.op == n.GetOp()) && !slices.ContainsFunc(q.attrs, differs)
}

func (q quirk) holds(in *inspection) bool {
	matches := func(n node) bool { return q.matches(n.NodeDef) }
	if q.onlyValid && in.Error != spec.OK || !slices.ContainsFunc(in.nodes, matches) {
		return false
	}
	return q.operand == "" && q.conditions == nil || slices.ContainsFunc(in.allOperands(), func(o operand) bool {
		fails := func(holds func(*inspection, operand) bool) bool { return !holds(in, o) }
		return (q.operand == "" || q.operand == o.arg) && q.matches(o.of) && !slices.ContainsFunc(q.conditions, fails)
	})
}

func (q quirk) test() test {
	if q.op == anyOp {
		return ofCase(q.holds)
	}
	return ofCase(q.holds).needing(q.op)
}

// where is the test of a row of the table: the same conditions in any of several places.
func where(conditions, places string) test {
	var tests []test
	for place := range strings.FieldsSeq(places) {
		q, err := parseQuirk(place + ":" + conditions)
		if err != nil {
			panic(err)
		}
		tests = append(tests, q.test())
	}
	return anyOf(tests...)
}

// A setting is a value of an attr that is a bool, an int or a string.
type setting struct{ attr, value string }

func (s setting) suits(def *pb.OpDef_AttrDef) bool {
	if def.GetName() != s.attr {
		return false
	}
	switch def.GetType() {
	case "bool":
		return s.value == "true" || s.value == "false"
	case "int":
		number, err := strconv.Atoi(s.value)
		return err == nil && strconv.Itoa(number) == s.value
	}
	allowed := def.GetAllowedValues().GetList().GetS()
	isValue := func(text []byte) bool { return string(text) == s.value }
	return def.GetType() == "string" && (allowed == nil || slices.ContainsFunc(allowed, isValue))
}

func (s setting) isOf(n *pb.NodeDef) bool {
	signature := ops.Lookup(n.GetOp())
	if signature == nil {
		return false
	}
	switch value := signature.Value(n.Attr, s.attr).GetValue().(type) {
	case *pb.AttrValue_B:
		return strconv.FormatBool(value.B) == s.value
	case *pb.AttrValue_I:
		return strconv.FormatInt(value.I, 10) == s.value
	case *pb.AttrValue_S:
		return string(value.S) == s.value
	}
	return false
}
