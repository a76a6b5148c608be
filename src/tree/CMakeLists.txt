target_sources(lanewise PRIVATE blocks.cpp cpu.cpp data.cpp deal.cpp fit.cpp fpga.cpp frontier.cpp gpu.cpp grow.cpp levels.cpp
                                sorted.cpp threshold.cpp)
target_sources(lanewise PRIVATE json.cpp predict.cpp prune.cpp svg.cpp text.cpp tree.cpp)
lanewise_embed(lanewise cuts.cl)
