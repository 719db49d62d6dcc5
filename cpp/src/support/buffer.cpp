#include "support/buffer.hpp"

#include <cstdint>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace planish::detail {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20U;
constexpr std::size_t kWorthwhile = std::size_t{3} << 20U;

}  // namespace

void prefer_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  if (bytes < kWorthwhile) return;
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(data) % kHugePage;
  madvise(static_cast<char*>(data) + skip, (bytes - skip) / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

void Deallocate::operator()(void* data) const {
  if (in_huge_pages) return ::operator delete(data, std::align_val_t{kHugePage});
  ::operator delete(data);
}

std::unique_ptr<void, Deallocate> allocate(std::size_t bytes) {
  if (bytes < kWorthwhile) return {::operator new(bytes), Deallocate{}};
  const std::size_t whole = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  void* data = ::operator new(whole, std::align_val_t{kHugePage});
  prefer_huge_pages(data, whole);
  return {data, Deallocate{true}};
}

}  // namespace planish::detail
