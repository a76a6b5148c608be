target_sources(lanewise PRIVATE packets.cpp simulator.cpp)
