#pragma once

#include "pipeline/engine/locate.hpp"

namespace froom::pipeline {

/// Gives each input a unique label. Their `label` holds their name on entry. A label that the user gave to a folder of
/// several goes in front of their names. Inputs whose names repeat take the part in which their paths differ.
void choose_labels(const Job& job, std::vector<Located>& inputs);

/// "trace" for trace.json.gz.
std::string name_of_file(const std::string& file);
std::string name_of_folder(const std::string& folder);

/// The job, with each numbered label in its origins, shifts and source options replaced by the input's label.
Job with_chosen_labels(Job job, const std::vector<Located>& inputs);

} // namespace froom::pipeline
