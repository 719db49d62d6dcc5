include(GNUInstallDirs)

function(planish_set_build_options target)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON
    CXX_SCAN_FOR_MODULES OFF
    COMPILE_WARNING_AS_ERROR ${PLANISH_WERROR})
  if(MSVC)
    target_compile_options(${target} PRIVATE /W3 /bigobj /utf-8 /wd4251 /wd4275)
    # Else locking a mutex crashes where another package has loaded an older msvcp140.dll.
    target_compile_definitions(${target} PRIVATE _DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR)
  else()
    # None of these reorders arithmetic; they allow fused multiply-adds and vectorised selects.
    target_compile_options(${target} PRIVATE
      -Wall -Wextra -ffp-contract=fast -fno-math-errno -fno-trapping-math)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Both fire on Eigen's own vector types and kernels.
    target_compile_options(${target} PRIVATE -Wno-ignored-attributes -Wno-maybe-uninitialized)
    # This one takes the files of a unity build for headers.
    target_compile_options(${target} PRIVATE -Wno-subobject-linkage)
  endif()
endfunction()

# What code that includes the public headers needs.
function(planish_set_interface target)
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_FUNCTION_LIST_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PUBLIC Eigen3::Eigen PRIVATE Threads::Threads)
  # Eigen's allocator depends on the vector flags unless the alignment is fixed. Fixing it lets
  # vectors cross between the library and a caller that is compiled with other flags.
  target_compile_definitions(${target} PUBLIC EIGEN_MAX_ALIGN_BYTES=32 EIGEN_MAX_STATIC_ALIGN_BYTES=32)
endfunction()

# Most of a file's compile time goes into headers and Eigen's kernels, so files that share those are
# compiled as one. Names in their unnamed namespaces must therefore differ.
function(planish_group_sources target root)
  foreach(source IN LISTS ARGN)
    file(RELATIVE_PATH name ${root} ${source})
    if(name MATCHES "additive|normal_equations|reml|sign_constraints")
      set(group additive)
    elseif(name MATCHES "^rbf/|rbf_network|dense|space/support|space/mesh")
      set(group algebra)
    elseif(name MATCHES "^local/(compact|gaussian|wide|block|direct|moment|batch)")
      set(group moments)
    elseif(name MATCHES "^(noise|uncertainty|series)/")
      set(group noise)
    elseif(name MATCHES "^(local|knn|models)/")
      set(group fits)
    else()
      set(group parts)
    endif()
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Adds the whole core as one library. It is a function because a wheel holds one core for each
# instruction set.
function(planish_add_core target type)
  set(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/src/*.cpp)
  add_library(${target} ${type} ${sources})
  planish_set_build_options(${target})
  planish_set_interface(${target})
  target_include_directories(${target} PRIVATE ${root}/src)
  target_compile_definitions(${target} PRIVATE PLANISH_BUILDING EIGEN_DONT_PARALLELIZE)
  # Under a memory cap, a stack that cannot grow is a crash, and a full heap only an exception.
  target_compile_definitions(${target} PRIVATE EIGEN_STACK_ALLOCATION_LIMIT=8192)
  if(type STREQUAL "STATIC")
    target_compile_definitions(${target} PUBLIC PLANISH_STATIC)
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  planish_group_sources(${target} ${root}/src ${sources})
endfunction()

if(NOT PLANISH_LIBRARY)
  return()
endif()

# Shared, with hidden symbols, so that the linker never merges its inline Eigen code with a
# caller's that was compiled for another instruction set.
planish_add_core(planish_objects OBJECT)
add_library(planish SHARED $<TARGET_OBJECTS:planish_objects>)
planish_set_interface(planish)
add_library(planish::planish ALIAS planish)
set_target_properties(planish PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

include(CMakePackageConfigHelpers)
set(config_dir ${CMAKE_INSTALL_LIBDIR}/cmake/planish)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS planish EXPORT planishTargets)
install(DIRECTORY include/planish TYPE INCLUDE)
install(EXPORT planishTargets NAMESPACE planish:: DESTINATION ${config_dir})
write_basic_package_version_file(planishConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES planishConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/planishConfigVersion.cmake
  DESTINATION ${config_dir})
