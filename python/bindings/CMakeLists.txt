find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

set(default_cpus baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT CMAKE_OSX_ARCHITECTURES MATCHES "arm64")
  list(APPEND default_cpus avx2)
endif()
set(PLANISH_CPUS "${default_cpus}" CACHE STRING "Instruction sets to build modules for")

function(planish_add_module name)
  pybind11_add_module(${name} NO_EXTRAS ${ARGN})
  planish_set_build_options(${name})
  install(TARGETS ${name} LIBRARY DESTINATION planish)
endfunction()

planish_add_module(_cpu cpu/cpu.cpp)

# Each module links its own copy of the core, so inline functions of two instruction sets never meet.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(cpu IN LISTS PLANISH_CPUS)
  planish_add_core(core_${cpu} STATIC)
  if(cpu STREQUAL "avx2")
    target_compile_options(core_${cpu} PUBLIC $<IF:$<BOOL:${MSVC}>,/arch:AVX2,-march=x86-64-v3>)
  endif()
  planish_add_module(_core_${cpu} ${sources})
  target_link_libraries(_core_${cpu} PRIVATE core_${cpu})
  target_compile_definitions(_core_${cpu} PRIVATE PLANISH_MODULE=_core_${cpu})
  target_precompile_headers(_core_${cpu} PRIVATE <pybind11/eigen.h> <pybind11/stl.h>)
endforeach()
