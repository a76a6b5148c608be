# The cores as libraries that `--device fpga-sim` loads. It is also a project of its own, for other sizes:
#   cmake -S rtl/sim -B DIR -DLANEWISE_SPLIT_CORE="UNITS=4;COUNT_BITS=12"
cmake_minimum_required(VERSION 3.25)
project(lanewise_cores LANGUAGES CXX)

set(LANEWISE_SPLIT_CORE "" CACHE STRING "Parameters of the split core, as NAME=VALUE;...")
set(LANEWISE_ALIGN_CORE "" CACHE STRING "Parameters of the alignment core, as NAME=VALUE;...")

find_package(verilator REQUIRED)
find_package(Threads REQUIRED)

add_library(verilator_runtime STATIC ${VERILATOR_ROOT}/include/verilated.cpp
                                     ${VERILATOR_ROOT}/include/verilated_threads.cpp)
target_include_directories(verilator_runtime SYSTEM PUBLIC ${VERILATOR_ROOT}/include ${VERILATOR_ROOT}/include/vltstd)
target_compile_features(verilator_runtime PUBLIC cxx_std_20)
target_compile_options(verilator_runtime PUBLIC -w -fPIC -fvisibility=hidden PRIVATE -O0)
target_link_libraries(verilator_runtime PUBLIC Threads::Threads)

function(lanewise_core_sources kind result)
  set(rtl ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/..)
  file(GLOB modules CONFIGURE_DEPENDS ${rtl}/common/*.sv ${rtl}/${kind}/*.sv)
  # A package must come before its users.
  list(PREPEND modules ${rtl}/common/lw_packets.sv)
  list(REMOVE_DUPLICATES modules)
  set(${result} ${modules} PARENT_SCOPE)
endfunction()

# Builds FOLDER/liblanewise_KIND_core.so from rtl/, or from SOURCES.
function(lanewise_core kind folder)
  cmake_parse_arguments(core "" OPTIMISATION "PARAMETERS;SOURCES;FLAGS" ${ARGN})
  cmake_path(GET folder FILENAME variant)
  set(target ${variant}_${kind})
  set(parts ${CMAKE_CURRENT_BINARY_DIR}/${target}_parts)
  if(NOT core_SOURCES)
    lanewise_core_sources(${kind} core_SOURCES)
    set(core_FLAGS -Wall)
  endif()
  list(TRANSFORM core_PARAMETERS PREPEND -G)
  add_custom_command(
    OUTPUT ${parts}.cpp
    COMMAND rm -rf ${parts}
    COMMAND ${VERILATOR_BIN} --cc --prefix Core --top-module lw_${kind}_core --Mdir ${parts} --x-initial unique
            --output-split-cfuncs 500 ${core_FLAGS} ${core_PARAMETERS} ${core_SOURCES}
    COMMAND sh -c "cat \"$0\"/*.cpp \"$1\" > \"$0.cpp\"" ${parts} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/model.cpp
    DEPENDS ${core_SOURCES} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/model.cpp
    VERBATIM)
  add_library(${target} MODULE ${parts}.cpp)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME lanewise_${kind}_core LIBRARY_OUTPUT_DIRECTORY ${folder})
  target_include_directories(${target} PRIVATE ${parts} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../src)
  target_compile_options(${target} PRIVATE ${core_OPTIMISATION})
  target_link_libraries(${target} PRIVATE verilator_runtime)
endfunction()

lanewise_core(split ${CMAKE_BINARY_DIR}/cores OPTIMISATION -O1 PARAMETERS ${LANEWISE_SPLIT_CORE})
lanewise_core(align ${CMAKE_BINARY_DIR}/cores OPTIMISATION -O1 PARAMETERS ${LANEWISE_ALIGN_CORE})
