#pragma once

#include "api.h"

inline std::string CanonicalKey(const tf::NameAttrList& function, const std::string& target,
                                const std::string& state_handle, uintptr_t library) {
  tf::FunctionLibraryRuntime::InstantiateOptions options;
  options.target = target;
  options.state_handle = state_handle;
  // Only the address goes into the key. A real one would differ between processes.
  options.lib_def = reinterpret_cast<const tf::FunctionLibraryDefinition*>(library);
  return tf::Canonicalize(function.name(), tf::AttrSlice(&function.attr()), options);
}
