target_sources(lanewise PRIVATE cells.cpp centers.cpp convolution.cpp distances.cpp duplicates.cpp fft.cpp neighbors.cpp
                                neighbor_scan.cpp normalize.cpp pca.cpp product.cpp)
