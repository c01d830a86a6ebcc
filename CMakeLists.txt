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

install(PROGRAMS apps/gr_amr apps/live_amr.py TYPE BIN)
install(DIRECTORY grc/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/grc/blocks)
install(DIRECTORY examples/ DESTINATION ${CMAKE_INSTALL_DATADIR}/gnuradio/examples/amr FILES_MATCHING PATTERN *.grc)

# Not GR_ADD_TEST, which turns VOLK's fast kernels off and so tests other code than users run.
enable_testing()
file(GLOB block_tests tests/blocks/test_*.py)
foreach(test ${block_tests})
    get_filename_component(name ${test} NAME_WE)
    add_test(NAME ${name} COMMAND ${PYTHON_EXECUTABLE} -m pytest -q ${test} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/site)
endforeach()
