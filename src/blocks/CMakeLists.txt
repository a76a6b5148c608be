target_sources(lanewise PRIVATE cells.cpp centers.cpp convolution.cpp cpu_row_products.cpp distances.cpp
                                duplicates.cpp fft.cpp gaps.cpp neighbors.cpp neighbor_scan.cpp normalize.cpp check.cpp narrowing.cpp pca.cpp
                                coarsen.cpp graph.cpp probing.cpp product.cpp sparse_row_products.cpp)
target_sources(lanewise PRIVATE divided_neighbors.cpp regions.cpp visits.cpp)
target_sources(lanewise PRIVATE gpu_arrays.cpp gpu_centers.cpp gpu_distances.cpp gpu_fft.cpp gpu_neighbors.cpp
                                gpu_row_products.cpp gpu_sort.cpp gpu_sparse.cpp)
lanewise_embed(lanewise arrays.cl centers.cl distances.cl fft.cl product.cl reduce.cl sort.cl sparse.cl)
