cmake_minimum_required(VERSION 3.18)
project(gr-amr LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Gnuradio 3.10 REQUIRED COMPONENTS fft)
include(GNUInstallDirs)
include(GrPython)
set(CMAKE_CXX_STANDARD 17)

add_subdirectory(lib)
add_subdirectory(python)
