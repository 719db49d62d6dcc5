// A module of its own, since the answer is needed before either core can be loaded.
#include <pybind11/pybind11.h>

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#elif defined(__x86_64__)
#include <cpuid.h>
#endif

namespace {

/// Whether the processor has all of x86-64-v3, which the compiler may use anywhere in that module.
bool has_avx2() {
  // In ECX of leaf 1: FMA, MOVBE, POPCNT, saved registers, AVX and F16C
  [[maybe_unused]] constexpr unsigned kBasic =
      1U << 12 | 1U << 22 | 1U << 23 | 1U << 27 | 1U << 28 | 1U << 29;
  [[maybe_unused]] constexpr unsigned kBmiAndAvx2 =
      1U << 3 | 1U << 5 | 1U << 8;                       // In EBX of leaf 7
  [[maybe_unused]] constexpr unsigned kLzcnt = 1U << 5;  // In ECX of the first extended leaf
#if defined(_MSC_VER) && defined(_M_X64)
  const auto has = [](int leaf, int word, unsigned bits) {
    int words[4];
    __cpuidex(words, leaf, 0);
    return (static_cast<unsigned>(words[word]) & bits) == bits;
  };
  return has(1, 2, kBasic) && has(7, 1, kBmiAndAvx2) && has(0x80000001, 2, kLzcnt) &&
         (_xgetbv(0) & 6) == 6;
#elif defined(__x86_64__)
  const auto has = [](unsigned leaf, int word, unsigned bits) {
    unsigned words[4] = {};
    __get_cpuid_count(leaf, 0, &words[0], &words[1], &words[2], &words[3]);
    return (words[word] & bits) == bits;
  };
  // The built-in also asks whether the system saves the wide registers.
  return __builtin_cpu_supports("avx2") && has(1, 2, kBasic) && has(7, 1, kBmiAndAvx2) &&
         has(0x80000001, 2, kLzcnt);
#else
  return false;
#endif
}

}  // namespace

PYBIND11_MODULE(_cpu, module) { module.def("has_avx2", &has_avx2); }
