cmake_minimum_required(VERSION 3.24)
file(STRINGS pyproject.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(planish VERSION ${version} LANGUAGES CXX)

option(PLANISH_PYTHON "Build the extension modules" OFF)
option(PLANISH_LIBRARY "Build the C++ library; it is always built without the modules" OFF)
option(PLANISH_TESTS "Build the C++ tests" OFF)
option(PLANISH_WERROR "Treat warnings as errors" OFF)

if(NOT PLANISH_PYTHON)
  set(PLANISH_LIBRARY ON)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Eigen's version file accepts no range across major versions, so the version is checked here.
# It is capped at those that were tested, since `lanes.hpp` uses Eigen's internals.
find_package(Eigen3 REQUIRED GLOBAL NO_MODULE PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
if(Eigen3_VERSION VERSION_LESS 3.4 OR Eigen3_VERSION VERSION_GREATER_EQUAL 5.1)
  message(FATAL_ERROR "planish needs Eigen 3.4 to 5.0; found ${Eigen3_VERSION}")
endif()
find_package(Threads REQUIRED)

add_subdirectory(cpp)
if(PLANISH_PYTHON)
  add_subdirectory(python/bindings)
endif()
if(PLANISH_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
