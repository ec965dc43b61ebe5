#pragma once

#include "driver/why/details.h"
#include "frontend/frontend.h"

namespace tl::driver {

struct Findings {
  const frontend::Analysis& analysis;
  /// As it was before any pass.
  const ir::Program& program;
  const ir::Inquiry& inquiry;
  const Details& details;
  /// For each query, its rows of constants, sorted.
  std::vector<std::vector<ir::Exprs>> answers;
};

inline ir::Substitution valuesIn(const ir::Valuations& valuations, const ir::Exprs& row) {
  ir::Substitution values;
  for (size_t column = 0; column < valuations.indices.size(); ++column)
    values.emplace(valuations.indices[column], row[column]);
  return values;
}

} // namespace tl::driver
