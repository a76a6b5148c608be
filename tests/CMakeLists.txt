find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

function(lanewise_test_program name)
  add_executable(${name} ${ARGN})
  lanewise_unite(${name})
  target_include_directories(${name} PRIVATE .)
  # Tests spend their time in the library, so they compile with little optimisation.
  target_compile_options(${name} PRIVATE ${light_optimisation})
  target_link_libraries(${name} PRIVATE lanewise lanewise_internal GTest::gmock_main rapidcheck ZLIB::ZLIB)
  gtest_discover_tests(${name} NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

file(GLOB_RECURSE cpu_tests CONFIGURE_DEPENDS *_test.cpp)
list(FILTER cpu_tests EXCLUDE REGEX "/gpu/[^/]*$")
lanewise_test_program(lanewise_tests ${cpu_tests})

file(GLOB device_tests CONFIGURE_DEPENDS gpu/*_test.cpp)
lanewise_test_program(lanewise_device_tests ${device_tests})
target_compile_definitions(lanewise_device_tests PRIVATE LANEWISE_SOURCE="${PROJECT_SOURCE_DIR}")
find_path(CUDA_HEADERS nvrtc.h PATHS /usr/local/cuda/include)
if(CUDA_HEADERS)
  target_include_directories(lanewise_device_tests SYSTEM PRIVATE ${CUDA_HEADERS})
endif()

add_subdirectory(cuda_double)
if(LANEWISE_FPGA)
  add_subdirectory(fpga)
endif()
if(NOT LANEWISE_SANITIZE)
  add_subdirectory(thread_sanitizer)
endif()
