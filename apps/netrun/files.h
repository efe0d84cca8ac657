#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/model_files.h"
#include "graph/ports.h"

// Which file of the command line is what.
namespace netc::app {

// How many of the leading files are the model's: 0, 1 or 2. Throws if a model comes after an input.
// `ends_with_input` settles what a last file of no known kind is meant to be.
std::size_t count_model_files(const Paths& files, bool ends_with_input);

// A file for each input, or an empty path where none was given. `named` holds NAME=FILE; `in_order` go to the other
// inputs, or to those of them that are needed if there are just so many.
Paths assign_inputs(const std::vector<InputInfo>& inputs, std::span<const std::filesystem::path> in_order,
                    const std::vector<std::string>& named);

}  // namespace netc::app
