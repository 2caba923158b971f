package pb

// Hashing reads these for every node and attr, where reflection costs a quarter more.

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *NodeDef) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *AttrValue) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}
