target_sources(lanewise PRIVATE arrays.cpp cells.cpp classify.cpp delimited.cpp dialect.cpp encoding.cpp idx.cpp
                                npy.cpp number_run.cpp output.cpp records.cpp source.cpp summary.cpp table.cpp write.cpp)
