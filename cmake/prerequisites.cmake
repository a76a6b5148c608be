# Stops the build with the one line that installs everything it needs. The README gives the same line.
function(lanewise_missing cause)
  message(FATAL_ERROR "${cause} On Debian or Ubuntu, run:\n"
          "  sudo apt-get install git g++ python3-dev python3-venv libhwy-dev libtbb-dev libeigen3-dev libcli11-dev libfmt-dev nlohmann-json3-dev zlib1g-dev opencl-c-headers libstb-dev libxbyak-dev libtomlplusplus-dev fonts-dejavu-core\n")
endfunction()

include(CheckLanguage)
foreach(language C CXX)
  check_language(${language})
  if(NOT CMAKE_${language}_COMPILER)
    # Forgotten, so that the next run looks again.
    unset(CMAKE_${language}_COMPILER CACHE)
    lanewise_missing("There is no C++ compiler.")
  endif()
  enable_language(${language})
endforeach()
