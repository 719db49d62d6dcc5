cmake_minimum_required(VERSION 3.24)
project(planish_examples LANGUAGES CXX)

find_package(planish 0.2 REQUIRED)

enable_testing()
foreach(example tour additive series)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE planish::planish)
  add_test(NAME ${example} COMMAND ${example})
endforeach()
