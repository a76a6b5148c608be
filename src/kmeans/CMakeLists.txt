target_sources(lanewise PRIVATE choose_k.cpp kmeans.cpp lloyd.cpp seeding.cpp)
