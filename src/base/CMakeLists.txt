target_sources(lanewise PRIVATE buffer.cpp executor.cpp random.cpp view.cpp)
