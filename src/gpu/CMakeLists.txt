target_sources(lanewise PRIVATE cache.cpp choose.cpp cuda.cpp device.cpp nvrtc.cpp opencl.cpp program.cpp
                                signature.cpp)
lanewise_embed(lanewise common.cl prelude_cuda.cl prelude_opencl.cl)
