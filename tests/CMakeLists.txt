find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise_tests ${test_sources})
target_include_directories(lanewise_tests PRIVATE .)
# Tests spend their time in the library, so they compile with little optimisation.
target_compile_options(lanewise_tests PRIVATE -O1)
target_link_libraries(lanewise_tests PRIVATE lanewise lanewise_internal GTest::gmock_main rapidcheck ZLIB::ZLIB)
gtest_discover_tests(lanewise_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
