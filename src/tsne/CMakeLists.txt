target_sources(lanewise PRIVATE affinities.cpp attraction.cpp calibrate.cpp cpu.cpp curve.cpp divergence.cpp
                                grid.cpp pairs.cpp repulsion.cpp start.cpp stop.cpp tsne.cpp update.cpp)
target_sources(lanewise PRIVATE descent.cpp multilevel.cpp ordering.cpp placement.cpp potential.cpp precomputed.cpp
                                resources.cpp transform.cpp division.cpp halo.cpp)
target_sources(lanewise PRIVATE gpu.cpp gpu_affinities.cpp gpu_descent.cpp gpu_repulsion.cpp)
lanewise_embed(lanewise affinities.cl descent.cl repulsion.cl)
