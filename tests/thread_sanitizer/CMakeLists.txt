# The nets' threads, compiled again under ThreadSanitizer. These objects take the place of the library's.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ${PROJECT_SOURCE_DIR}/src/base/*.cpp ${PROJECT_SOURCE_DIR}/src/nets/run/*.cpp)
list(REMOVE_ITEM sources ${PROJECT_SOURCE_DIR}/src/base/threads.cpp)
add_executable(lanewise_race_tests ${sources})
lanewise_unite(lanewise_race_tests)
target_include_directories(lanewise_race_tests PRIVATE ..)
target_compile_options(lanewise_race_tests PRIVATE -fsanitize=thread -O1 -g1)
target_link_options(lanewise_race_tests PRIVATE -fsanitize=thread)
target_link_libraries(lanewise_race_tests PRIVATE lanewise lanewise_internal xbyak::xbyak GTest::gmock_main)
