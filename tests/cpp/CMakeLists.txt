file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(planish_tests ${sources})
planish_set_build_options(planish_tests)
# The objects, since the shared library hides the internals that some tests reach.
target_link_libraries(planish_tests PRIVATE planish_objects Threads::Threads)
target_include_directories(planish_tests PRIVATE ${PROJECT_SOURCE_DIR}/cpp/src)
target_compile_definitions(planish_tests PRIVATE PLANISH_STATIC)
# The tests' own code need not be fast, and its files share their headers.
set_target_properties(planish_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(NOT MSVC)
  target_compile_options(planish_tests PRIVATE -O0)
endif()
add_test(NAME planish COMMAND planish_tests)
