# `cpack` makes a .deb of all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The lanewise maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "t-SNE maps, k-means clusters and decision trees of a table, in seconds")
set(CPACK_PACKAGE_DESCRIPTION "It has the lanewise command, and a static C++ library with its CMake package.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# For linking with the library, and for OpenCL devices.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libfmt-dev, libhwy-dev, libtbb-dev, zlib1g-dev, ocl-icd-libopencl1")
include(CPack)
