// NVRTC's calls, served by the host's compiler: the "cubin" is a length and then a shared library.
#include <cstring>
#include <fstream>
#include <sstream>

#include "shared.hpp"

LANEWISE_NVRTC_CALLS(DECLARE_CALL)

namespace {

struct Program {
  std::string source, log, binary;
};

Program& program_of(void* handle) { return *static_cast<Program*>(handle); }

std::string contents(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

int give_size(const std::string& bytes, std::size_t* size) {
  *size = bytes.size() + 1;
  return 0;
}

int give(const std::string& bytes, char* out) {
  std::memcpy(out, bytes.c_str(), bytes.size() + 1);
  return 0;
}

}  // namespace

int nvrtcVersion(int* major, int* minor) {
  *major = 13;
  *minor = 999;
  return 0;
}

int nvrtcGetNumSupportedArchs(int* count) {
  *count = 2;
  return 0;
}

int nvrtcGetSupportedArchs(int* architectures) {
  architectures[0] = 75;
  architectures[1] = 90;
  return 0;
}

int nvrtcCreateProgram(void** program, const char* source, const char*, int headers, const char* const*,
                       const char* const*) {
  require(headers == 0, "kernels have no includes");
  *program = new Program{source, "", ""};
  return 0;
}

int nvrtcCompileProgram(void* handle, int count, const char* const* options) {
  constexpr int compilation_failed = 6;
  require(count > 0 && std::string(options[count - 1]).starts_with("--gpu-architecture="), "no architecture");
  Program& program = program_of(handle);
  const ScratchFolder folder;
  std::ofstream source(folder.path + "/kernels.cpp");
  source << (setting("CUDA_DOUBLE_BROKEN_COMPILER", 0) != 0 ? "#error as asked\n" : "") << program.source
         << "\n";
  const std::string_view opening = "\nKERNEL ";
  for (std::size_t at = 0; (at = program.source.find(opening, at)) != std::string::npos;) {
    at += opening.size();
    source << "EXPORT_KERNEL(" << program.source.substr(at, program.source.find('(', at) - at) << ")\n";
  }
  source.close();
  const std::string command = "cd '" + folder.path +
                              "' && '" HOST_COMPILER
                              "' -std=c++20 -O1 -shared -fPIC -fno-strict-aliasing "
                              "-U_FORTIFY_SOURCE -include '" EMULATION "' kernels.cpp -o kernels.so 2>log";
  const bool built = std::system(command.c_str()) == 0;
  program.log = contents(folder.path + "/log");
  const std::string library = contents(folder.path + "/kernels.so");
  program.binary = std::to_string(library.size()) + ":" + library;
  return built ? 0 : compilation_failed;
}

int nvrtcGetProgramLogSize(void* program, std::size_t* size) {
  return give_size(program_of(program).log, size);
}
int nvrtcGetProgramLog(void* program, char* out) { return give(program_of(program).log, out); }
int nvrtcGetCUBINSize(void* program, std::size_t* size) {
  return give_size(program_of(program).binary, size);
}
int nvrtcGetCUBIN(void* program, char* out) { return give(program_of(program).binary, out); }
int nvrtcGetPTXSize(void* program, std::size_t* size) { return nvrtcGetCUBINSize(program, size); }
int nvrtcGetPTX(void* program, char* out) { return nvrtcGetCUBIN(program, out); }

int nvrtcDestroyProgram(void** program) {
  delete &program_of(*program);
  *program = nullptr;
  return 0;
}
