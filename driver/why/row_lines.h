// Where facts stand in their file. A run keeps no lines, so the file is read again for the few that are printed.
#pragma once

#include "ir/equations/program.h"

#include <filesystem>

namespace tl::driver {

/// For each of `facts` of the input `relation`, the line of the first row that gives it. That is 0 if the file is no
/// table of rows, or cannot be read twice.
std::vector<size_t> linesOfRows(const std::filesystem::path& path, const ir::Tensor& relation, const ir::Exprs& facts);

} // namespace tl::driver
