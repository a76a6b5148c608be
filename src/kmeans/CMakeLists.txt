target_sources(lanewise PRIVATE choose_k.cpp cpu.cpp gpu.cpp kmeans.cpp lloyd.cpp seeding.cpp)
lanewise_embed(lanewise kmeans.cl)
