# How diffeo's own targets are compiled. Nothing here reaches a consumer's code.

function(diffeo_compile_options target)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  # A parent project's flags reach these targets, and diffeo needs IEEE arithmetic (core/ieee.hpp).
  target_compile_options(${target} PRIVATE -fno-fast-math)
  # Loops with sqrt or a comparison vectorise only if errno and traps need not be kept. Neither
  # flag changes a result.
  target_compile_options(${target} PRIVATE -fno-math-errno -fno-trapping-math -fopenmp-simd)
  # Our pragmas to unroll or vectorise are hints, and Clang warns wherever it declines one.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>)
  if(CMAKE_UNITY_BUILD)  # GCC then spends less time on collecting its garbage.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=600000>)
  endif()
  if(DIFFEO_STRICT)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Werror)
    # Options are passed as {.name = value}, leaving the other fields at their defaults.
    target_compile_options(${target} PRIVATE -Wno-missing-field-initializers)
    # GCC 12 reports these falsely inside its own AVX-512 and <string> headers.
    target_compile_options(${target} PRIVATE
      $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized -Wno-array-bounds
                               -Wno-restrict>)
    # A unity build makes headers of our sources, whose anonymous types GCC then warns of.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  endif()
endfunction()

# Compiles src/kernels of this folder again for each instruction set of core/dispatch.hpp.
function(diffeo_add_kernels target)
  file(GLOB kernels CONFIGURE_DEPENDS src/kernels/*.cpp)
  set(avx2 -mavx2 -mfma)
  set(avx512 -mavx512f -mavx512dq -mfma)
  foreach(kernel IN LISTS kernels)
    get_filename_component(name ${kernel} NAME_WE)
    # A caller that saw the definition would make its own copies, with the baseline's flags.
    set_source_files_properties(${kernel} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    foreach(instruction_set avx2 avx512)
      set(copy ${CMAKE_CURRENT_BINARY_DIR}/${name}_${instruction_set}.cpp)
      file(CONFIGURE OUTPUT ${copy} CONTENT "#include \"kernels/${name}.cpp\"\n")
      target_sources(${target} PRIVATE ${copy})
      # Optimised in any build, so that it leaves no inline function for other files to link to.
      set_source_files_properties(${copy} PROPERTIES
        COMPILE_OPTIONS "-O3;${${instruction_set}}"
        COMPILE_DEFINITIONS DIFFEO_INSTRUCTION_SET=${instruction_set}
        SKIP_UNITY_BUILD_INCLUSION ON)
    endforeach()
    target_compile_definitions(${target} PRIVATE DIFFEO_DISPATCH)
  endforeach()
endfunction()

# diffeo_module(NAME [USES module...]) makes diffeo::NAME from include/ and src/ of this folder.
function(diffeo_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
  add_library(diffeo_${name} ${sources})
  add_library(diffeo::${name} ALIAS diffeo_${name})
  target_include_directories(diffeo_${name}
    PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    PRIVATE src)
  list(TRANSFORM arg_USES PREPEND diffeo::)
  target_link_libraries(diffeo_${name} PUBLIC ${arg_USES})
  diffeo_compile_options(diffeo_${name})
  if(DIFFEO_DISPATCH AND NOT DIFFEO_NATIVE AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    diffeo_add_kernels(diffeo_${name})
  endif()
endfunction()

# diffeo_program(TARGET FOLDER library...) makes one executable from all the sources in FOLDER.
function(diffeo_program target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE ${ARGN})
  diffeo_compile_options(${target})
endfunction()
