package pb

// Hashing reads these for every message, where reflection would take a third of the time.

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

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *AttrValue_ListValue) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *NameAttrList) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *TensorProto) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *TensorShapeProto) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *TensorShapeProto_Dim) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *FunctionDef) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *OpDef) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *OpDef_ArgDef) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}

// UnknownFields returns the fields that this version does not know, as on the wire.
func (x *OpDef_AttrDef) UnknownFields() []byte {
	if x == nil {
		return nil
	}
	return x.unknownFields
}
