target_sources(lanewise PRIVATE affinities.cpp attraction.cpp calibrate.cpp cpu.cpp curve.cpp divergence.cpp
                                grid.cpp pairs.cpp repulsion.cpp start.cpp stop.cpp tsne.cpp update.cpp)
