target_sources(lanewise PRIVATE choose_k.cpp cluster.cpp kmeans.cpp lloyd.cpp points.cpp progress.cpp recount.cpp seeding.cpp)
target_sources(lanewise PRIVATE assigner.cpp cpu.cpp elkan.cpp elkan_kernel.cpp gpu.cpp hamerly.cpp sums.cpp
                                targets.cpp tiles.cpp yinyang.cpp yinyang_kernel.cpp)
lanewise_embed(lanewise kmeans.cl)
