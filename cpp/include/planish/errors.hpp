#pragma once

#include <stdexcept>

#include "planish/types.hpp"

namespace planish {

/// Bad data or a bad option. The message names the argument, its value and the rule.
class PLANISH_API InvalidArgument : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

/// The method needs more usable rows than there are. `smooth` only leaves such a series out.
class PLANISH_API TooFewRows : public InvalidArgument {
 public:
  using InvalidArgument::InvalidArgument;
};

/// `Execution::should_stop` ended the call. Existing models stay usable.
class PLANISH_API Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("planish: stopped at the caller's request") {}
};

}  // namespace planish
