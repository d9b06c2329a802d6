/// @file
/// The tensors `columns` and `knots` of a flow or a mixture; io/flow.hpp has their layout.
#pragma once

#include "diffeo/flows/marginals.hpp"
#include "diffeo/io/safetensors.hpp"

namespace diffeo::io {

void put_columns(Tensors& file, const std::string& prefix, const flows::Columns& all);
Result<flows::Columns> get_columns(const Tensors& file, const std::string& prefix, Index count);

}  // namespace diffeo::io
