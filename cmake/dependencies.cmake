# Each library comes from the system, or else from a pinned release.
include(FetchContent)

# -DFETCHCONTENT_SOURCE_DIR_<NAME>=DIR takes a folder of sources in place of the download.
function(lanewise_download name url)
  string(TOUPPER ${name} upper)
  set(archive ${CMAKE_BINARY_DIR}/downloads/${name}.tar.gz)
  if(NOT FETCHCONTENT_SOURCE_DIR_${upper} AND NOT EXISTS ${archive})
    file(DOWNLOAD ${url} ${archive}.part STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 30)
    list(GET status 0 failed)
    if(failed)
      lanewise_missing("${name} is not installed, and ${url} could not be downloaded.")
    endif()
    file(RENAME ${archive}.part ${archive})
  endif()
  FetchContent_Declare(${name} URL ${archive} SYSTEM ${ARGN})
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
  FetchContent_MakeAvailable(${name})
  set(${name}_SOURCE_DIR ${${name}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

find_package(hwy 1.0.3 CONFIG QUIET)
if(NOT hwy_FOUND)
  set(HWY_ENABLE_TESTS OFF CACHE BOOL "")
  set(HWY_ENABLE_EXAMPLES OFF CACHE BOOL "")
  set(HWY_ENABLE_CONTRIB OFF CACHE BOOL "")
  lanewise_download(hwy https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz)
  add_library(hwy::hwy ALIAS hwy)
endif()

find_package(TBB 2021.8 CONFIG QUIET)
if(NOT TBB_FOUND)
  set(TBB_TEST OFF CACHE BOOL "")
  set(TBB_STRICT OFF CACHE BOOL "")
  set(TBBMALLOC_BUILD OFF CACHE BOOL "")
  set(BUILD_SHARED_LIBS ON)
  lanewise_download(tbb https://github.com/uxlfoundation/oneTBB/archive/refs/tags/v2021.8.0.tar.gz)
  set(BUILD_SHARED_LIBS OFF)
endif()

find_package(Eigen3 CONFIG QUIET)
if(NOT Eigen3_FOUND)
  # Only the headers are wanted, so CMake is pointed at a folder with no build script.
  lanewise_download(eigen https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
                    SOURCE_SUBDIR Eigen)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE ${eigen_SOURCE_DIR})
endif()

find_package(CLI11 2.1 CONFIG QUIET)
if(NOT CLI11_FOUND)
  lanewise_download(cli11 https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz)
endif()

find_package(fmt 9.1 CONFIG QUIET)
if(NOT fmt_FOUND)
  set(FMT_INSTALL ${PROJECT_IS_TOP_LEVEL} CACHE BOOL "")
  lanewise_download(fmt https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz)
endif()

find_package(nlohmann_json 3.11 CONFIG QUIET)
if(NOT nlohmann_json_FOUND)
  lanewise_download(json https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz)
endif()

find_package(ZLIB QUIET)
if(NOT ZLIB_FOUND)
  lanewise_download(zlib https://github.com/madler/zlib/archive/refs/tags/v1.2.13.tar.gz)
  target_include_directories(zlibstatic INTERFACE ${zlib_SOURCE_DIR} ${FETCHCONTENT_BASE_DIR}/zlib-build)
  add_library(ZLIB::ZLIB ALIAS zlibstatic)
endif()

# Only the headers: the loader is opened at run time.
find_path(OPENCL_HEADERS CL/cl.h)
if(NOT OPENCL_HEADERS)
  lanewise_download(opencl https://github.com/KhronosGroup/OpenCL-Headers/archive/refs/tags/v2023.02.06.tar.gz
                    SOURCE_SUBDIR CL)
  set(OPENCL_HEADERS ${opencl_SOURCE_DIR})
endif()
add_library(OpenCL::Headers INTERFACE IMPORTED)
target_include_directories(OpenCL::Headers INTERFACE ${OPENCL_HEADERS})

# stb_truetype and stb_image_write. stb has no releases, so this is the commit that Debian 12 has.
find_path(STB_HEADERS stb_truetype.h PATH_SUFFIXES stb)
if(NOT STB_HEADERS)
  lanewise_download(stb https://github.com/nothings/stb/archive/8b5f1f3.tar.gz)
  set(STB_HEADERS ${stb_SOURCE_DIR})
endif()
add_library(stb::stb INTERFACE IMPORTED)
target_include_directories(stb::stb INTERFACE ${STB_HEADERS})

# Writes the machine code of a net's rules. It is only headers.
find_path(XBYAK_HEADERS xbyak/xbyak.h)
if(NOT XBYAK_HEADERS)
  lanewise_download(xbyak https://github.com/herumi/xbyak/archive/refs/tags/v6.68.tar.gz SOURCE_SUBDIR xbyak)
  set(XBYAK_HEADERS ${xbyak_SOURCE_DIR})
endif()
add_library(xbyak::xbyak INTERFACE IMPORTED)
target_include_directories(xbyak::xbyak INTERFACE ${XBYAK_HEADERS})

# Reads scenes. Only its headers are used.
find_path(TOML_HEADERS toml++/toml.h)
if(NOT TOML_HEADERS)
  lanewise_download(toml https://github.com/marzer/tomlplusplus/archive/refs/tags/v3.3.0.tar.gz SOURCE_SUBDIR include)
  set(TOML_HEADERS ${toml_SOURCE_DIR}/include)
endif()
add_library(toml::toml INTERFACE IMPORTED)
target_include_directories(toml::toml INTERFACE ${TOML_HEADERS})

# The figure's font, which is built in.
find_file(DEJAVU_SANS DejaVuSans.ttf
          PATH_SUFFIXES share/fonts/truetype/dejavu share/fonts/dejavu-sans-fonts share/fonts/TTF)
if(NOT DEJAVU_SANS)
  lanewise_download(
    dejavu https://github.com/dejavu-fonts/dejavu-fonts/releases/download/version_2_37/dejavu-fonts-ttf-2.37.tar.bz2)
  set(DEJAVU_SANS ${dejavu_SOURCE_DIR}/ttf/DejaVuSans.ttf)
endif()
