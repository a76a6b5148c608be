target_sources(lanewise PRIVATE condition.cpp ranked.cpp split.cpp tree.cpp)
