cmake_minimum_required(VERSION 3.24)
project(planish_examples LANGUAGES CXX)

find_package(planish 0.1 REQUIRED)

enable_testing()
foreach(example tour additive)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE planish::planish)
  add_test(NAME ${example} COMMAND ${example})
endforeach()
