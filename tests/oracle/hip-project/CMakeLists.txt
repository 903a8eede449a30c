# A shared library, a static library and a program that share one config and one baseline.
cmake_minimum_required(VERSION 3.21)
set(VERSION 1.0.0 CACHE STRING "The version of the shared library and the program")
project(heat VERSION ${VERSION} LANGUAGES CXX)
set(CMAKE_HIP_ARCHITECTURES "gfx90a;gfx1030" CACHE STRING "GPUs to build for")
enable_language(HIP)
include(IsaInfo.cmake)

add_subdirectory(solver)
add_subdirectory(filters)
add_executable(app main.hip)
target_link_libraries(app PRIVATE solver filters)
set_target_properties(app PROPERTIES VERSION ${PROJECT_VERSION})
isa_info_lint(app)

install(TARGETS solver filters app)
