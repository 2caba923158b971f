#pragma once

#include <string>
#include <vector>

#include "tensorflow/core/framework/function.h"
#include "tensorflow/core/platform/statusor.h"

namespace tf = tensorflow;
using Names = std::vector<std::string>;
using Tensors = std::vector<tf::Tensor>;
