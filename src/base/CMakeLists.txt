target_sources(lanewise PRIVATE buffer.cpp executor.cpp library.cpp random.cpp threads.cpp trace.cpp view.cpp)
