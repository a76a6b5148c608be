# Stand-ins for libcuda.so.1 and libnvrtc.so.13, used by putting this build folder on LD_LIBRARY_PATH.
add_library(cuda_double SHARED driver.cpp)
set_target_properties(cuda_double PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(cuda_double PRIVATE lanewise_internal ${CMAKE_DL_LIBS})

add_library(nvrtc_double SHARED compiler.cpp)
set_target_properties(nvrtc_double PROPERTIES OUTPUT_NAME nvrtc SOVERSION 13)
target_link_libraries(nvrtc_double PRIVATE lanewise_internal)
target_compile_definitions(nvrtc_double PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}"
                                                EMULATION="${CMAKE_CURRENT_SOURCE_DIR}/emulation.hpp")
