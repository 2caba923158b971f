package spec

import (
	"strconv"
	"strings"
)

// ControlPort is the port of a control input.
const ControlPort = -1

// SplitTensorName parses an input of a graph's node: "node", "node:port" or
// "^node". What follows a colon is part of the node's name unless it is a port.
func SplitTensorName(name string) (node string, port int) {
	if node, ok := strings.CutPrefix(name, "^"); ok {
		return node, ControlPort
	}
	colon := len(name) - 1
	for colon >= 0 && '0' <= name[colon] && name[colon] <= '9' {
		colon--
	}
	if colon < 0 || name[colon] != ':' {
		return name, 0
	}
	digits := name[colon+1:]
	if len(digits) == 1 { // as nearly all ports are
		return name[:colon], int(digits[0] - '0')
	}
	if port, err := strconv.ParseUint(digits, 10, 31); err == nil {
		return name[:colon], int(port)
	}
	return name, 0
}

// TensorName is the inverse of SplitTensorName. It leaves port 0 out.
func TensorName(node string, port int) string {
	switch port {
	case ControlPort:
		return "^" + node
	case 0:
		return node
	}
	return node + ":" + strconv.Itoa(port)
}

// WithPort writes a tensor's name with its port, which is 0 if it has none.
func WithPort(name string) string {
	if node, _ := SplitTensorName(name); node == name {
		return name + ":0"
	}
	return name
}
