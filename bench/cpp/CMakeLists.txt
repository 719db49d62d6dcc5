cmake_minimum_required(VERSION 3.24)
project(planish_bench LANGUAGES CXX)

set(CMAKE_BUILD_TYPE Release)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_compile_options(-march=x86-64-v3)
endif()
add_subdirectory(../.. planish)

add_executable(time_core time_core.cpp)
target_link_libraries(time_core PRIVATE planish::planish)
