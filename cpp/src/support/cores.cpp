#include "support/cores.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <thread>

#ifdef __linux__
#include <sched.h>
#endif

namespace planish::detail {
namespace {

/// Nothing where the quota is "max" or -1, which mean that there is none.
std::optional<int> quota_in(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (!(quota > 0 && period > 0)) return std::nullopt;
  return static_cast<int>(std::ceil(std::min(quota / period, 1e6)));
}

}  // namespace

std::optional<int> cpu_quota(const std::filesystem::path& root) {
  std::optional<int> least;
  std::ifstream memberships(root / "proc/self/cgroup");
  // A line is "number:controllers:path", with no controllers in the second version.
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    for (const auto& part : std::filesystem::path(path) / "") {
      if (part != "/") group /= part;
      if (const auto quota = quota_in(group)) least = std::min(least.value_or(*quota), *quota);
    }
  }
  return least;
}

int usable_cores() {
#ifdef __linux__
  static const std::optional<int> quota = cpu_quota("/");
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof(cores), &cores) == 0)
    return std::min(CPU_COUNT(&cores), quota.value_or(CPU_SETSIZE));
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

}  // namespace planish::detail
