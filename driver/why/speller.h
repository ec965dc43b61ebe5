// Conditions as the user would write them, with values in place of their indices.
#pragma once

#include "driver/why/findings.h"

namespace tl::driver {

class Speller {
public:
  explicit Speller(const Findings& findings);

  std::string operator()(const ir::Expr& condition, const ir::Substitution& values = {}) const;
  /// That the condition does not hold.
  std::string failure(const ir::Expr& condition, const ir::Substitution& values) const;
  /// The details of one of the inquiry's own conditions, to end its line with; empty if it has none.
  std::string comment(const ir::Expr& condition, const ir::Substitution& values) const;

  bool isNamedAtom(const ir::Expr& condition) const;
  /// Whether the front end added it: a range, or that an element which is compared is there.
  bool isImplicit(const ir::Expr& condition, const ir::Exprs& all) const;

private:
  std::string text(const ir::Expr& expr) const;
  std::string element(const ir::Expr& access, const std::vector<ir::Index>& blanks = {}) const;
  std::string comparison(const ir::Expr& expr) const;
  std::string remark(const Detail& detail, const ir::Substitution& values) const;

  const Findings& findings;
  /// The first row of each detail's query under each key.
  std::map<std::pair<size_t, ir::Exprs>, const ir::Exprs*> rows;
};

/// Whether `part` stands anywhere in `expr`.
bool mentions(const ir::Expr& expr, const ir::Expr& part);

} // namespace tl::driver
