// Further queries about the conditions of an inquiry: the numbers that are compared, and what defeats a negation.
#pragma once

#include "ir/horn/proofs.h"

namespace tl::driver {

struct Detail {
  /// A real side of a comparison, whose value ends each row; or else what a negation denies.
  ir::Expr subject;
  ir::Valuations found;
  /// How many of the indices, from the first, have their values from the rule. The rest are the negation's own.
  size_t keyLength = 0;
};

/// By the address of a condition in the inquiry's steps and attempts.
using Details = std::map<const ir::Expr*, std::vector<Detail>>;

Details askForDetails(ir::Program& program, ir::Inquiry& inquiry);

} // namespace tl::driver
