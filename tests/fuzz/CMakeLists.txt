add_executable(lanewise_fuzzer fuzzer.cpp parsers.cpp)
target_include_directories(lanewise_fuzzer PRIVATE ..)
target_link_libraries(lanewise_fuzzer PRIVATE lanewise lanewise_internal)
target_link_options(lanewise_fuzzer PRIVATE -fsanitize=fuzzer)
# Only the fuzz preset can link it; the others have it for clang-tidy.
set_target_properties(lanewise_fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
