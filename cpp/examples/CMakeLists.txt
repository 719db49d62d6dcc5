cmake_minimum_required(VERSION 3.24)
project(planish_examples LANGUAGES CXX)

find_package(planish 0.1 REQUIRED)

add_executable(tour tour.cpp)
target_link_libraries(tour PRIVATE planish::planish)

enable_testing()
add_test(NAME tour COMMAND tour)
