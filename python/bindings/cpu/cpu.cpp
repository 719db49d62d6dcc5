// A module of its own, since the answer is needed before either core can be loaded.
#include <pybind11/pybind11.h>

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#endif

namespace {

bool has_avx2() {
#if defined(_MSC_VER) && defined(_M_X64)
  int basic[4];
  int extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  constexpr int kFmaAndSavedRegisters = (1 << 12) | (1 << 27);
  constexpr int kAvx2AndBmi2 = (1 << 5) | (1 << 8);
  return (basic[2] & kFmaAndSavedRegisters) == kFmaAndSavedRegisters &&
         (extended[1] & kAvx2AndBmi2) == kAvx2AndBmi2 && (_xgetbv(0) & 6) == 6;
#elif defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
#else
  return false;
#endif
}

}  // namespace

PYBIND11_MODULE(_cpu, module) { module.def("has_avx2", &has_avx2); }
