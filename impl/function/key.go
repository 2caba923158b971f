package function

import (
	"encoding/hex"
	"maps"
	"slices"
	"strconv"

	"github.com/tfconform/conform/spec"
	"github.com/tfconform/conform/spec/pb"
)

// CanonicalKey returns a text that two instantiations share exactly if they are
// the same, such as `"F"["N"=2,"T"=DT_FLOAT]`. It may change between releases.
func CanonicalKey(inst spec.Instantiation) string {
	key := strconv.AppendQuote(make([]byte, 0, 64), inst.Function.GetName())
	if attrs := inst.Function.GetAttr(); len(attrs) > 0 {
		separator := byte('[')
		for _, name := range slices.Sorted(maps.Keys(attrs)) {
			key = strconv.AppendQuote(append(key, separator), name)
			key, separator = appendKeyValue(append(key, '='), attrs[name]), ','
		}
		key = append(key, ']')
	}
	if inst.Target != "" {
		key = strconv.AppendQuote(append(key, " target="...), inst.Target)
	}
	if inst.StateHandle != "" {
		key = strconv.AppendQuote(append(key, " state="...), inst.StateHandle)
	}
	if inst.Overlay != 0 {
		key = strconv.AppendUint(append(key, " overlay="...), inst.Overlay, 10)
	}
	return string(key)
}

func appendKeyValue(key []byte, value *pb.AttrValue) []byte {
	switch v := value.GetValue().(type) {
	case *pb.AttrValue_I:
		return strconv.AppendInt(key, v.I, 10)
	case *pb.AttrValue_Type:
		if name, known := pb.DataType_name[int32(v.Type)]; known {
			return append(key, name...)
		}
	}
	return hex.AppendEncode(append(key, '#'), appendAttr(nil, value))
}
