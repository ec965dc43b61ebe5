// The answers to an inquiry, as text.
#pragma once

#include "driver/why/findings.h"
#include "runtime/options.h"

namespace tl::driver {

/// A tree with a fact on each line, and its rule or its source. Each fact is proved once.
std::string proofOf(const ir::Expr& fact, const Findings& findings, const runtime::InputOptions& inputs);
/// For each rule, how far its conditions hold.
std::string failuresOf(const ir::Expr& fact, const Findings& findings);

} // namespace tl::driver
