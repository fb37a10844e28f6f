#pragma once

// The texts that anonymising keeps, apart from the names of regions. Whatever is not recognised here is replaced.

#include <string_view>

namespace froom::operators::anonymizing {

/// Whether a text consists of numbers, GPU models, and words that tracers and monitors use at every site, as
/// "OMP thread 3" and "PAPI_TOT_CYC" do, and does not look like a path, an address or a host.
bool is_stock_text(std::string_view text);

/// The same for the value of an attribute or parameter. A user may be called "max", so far less passes: a GPU model,
/// a data type, a collective, a task's locality or result, and a flat list of integers.
bool is_stock_value(std::string_view text);

/// Whether a text has only one number, or several between commas.
bool is_numbers(std::string_view text);

/// The first GPU model in a text, such as "NVIDIA A100-SXM4-40GB"; or nothing.
std::string_view gpu_model_in(std::string_view text);

/// Whether a name is a usual one for a level of the system tree, as "node" is.
bool is_node_class(std::string_view name);

} // namespace froom::operators::anonymizing
