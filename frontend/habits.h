// What people write who come from Prolog, Soufflé or NumPy, and what to write here.
#pragma once

#include "frontend/analysis.h"

namespace tl::frontend {

/// For a name that is not defined. Empty if it is no known habit.
std::string_view adviceOnName(std::string_view name);
/// For a token that cannot stand where it does.
Error withAdviceOnHabits(Error error, const Source& source);
/// Refuses facts and products that are valid, but were surely meant as something else.
void refuseAccidents(Analysis& analysis);

} // namespace tl::frontend
