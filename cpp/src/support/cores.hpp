#pragma once

#include <filesystem>
#include <optional>

namespace planish::detail {

/// The cores that this process may use, by its affinity and by any quota of its container.
int usable_cores();

/// The least quota, in cores and rounded up, of a process's control group and those above it, in
/// either version of Linux's layout. `root` is "/", except in tests.
std::optional<int> cpu_quota(const std::filesystem::path& root);

}  // namespace planish::detail
