# cmake -B build -DCMAKE_CXX_COMPILER=clang++ && cmake --build build
# With -DTILE=200 the kernel spills and the build fails.
cmake_minimum_required(VERSION 3.19)
# A project with ROCm would enable the language HIP. This one needs only clang.
project(kernels LANGUAGES CXX)

set(CMAKE_HIP_ARCHITECTURES "gfx90a;gfx1100" CACHE STRING "GPUs to build for")
set(TILE 8 CACHE STRING "Values that each work-item holds")

add_library(kernels SHARED reverse.hip)
set_source_files_properties(reverse.hip PROPERTIES LANGUAGE CXX)
list(TRANSFORM CMAKE_HIP_ARCHITECTURES PREPEND --offload-arch= OUTPUT_VARIABLE offload)
target_compile_options(kernels PRIVATE -xhip -nogpulib -nogpuinc -O2 ${offload})
target_compile_definitions(kernels PRIVATE TILE=${TILE})

find_program(ISA_INFO_EXECUTABLE isa-info REQUIRED)
execute_process(COMMAND ${ISA_INFO_EXECUTABLE} cmake -o ${CMAKE_BINARY_DIR}/IsaInfo.cmake COMMAND_ERROR_IS_FATAL ANY)
include(${CMAKE_BINARY_DIR}/IsaInfo.cmake)

isa_info_lint(kernels DENY vgpr-spill)
