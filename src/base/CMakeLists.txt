target_sources(lanewise PRIVATE buffer.cpp executor.cpp library.cpp random.cpp ranks.cpp threads.cpp trace.cpp view.cpp)
