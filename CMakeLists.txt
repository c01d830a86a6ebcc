cmake_minimum_required(VERSION 3.18)
project(gr-amr LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()

# The GNU Radio on the PATH, and the active venv or else its own interpreter, which need not be the PATH's python3.
find_program(GNURADIO_CONFIG gnuradio-config-info REQUIRED)
get_filename_component(radio_bin ${GNURADIO_CONFIG} REALPATH)
get_filename_component(radio_bin ${radio_bin} DIRECTORY)
get_filename_component(radio_prefix ${radio_bin} DIRECTORY)
if(DEFINED ENV{VIRTUAL_ENV})
    list(PREPEND radio_bin $ENV{VIRTUAL_ENV}/bin)
endif()
find_program(PYTHON_EXECUTABLE python3 HINTS ${radio_bin} REQUIRED)
set(AMR_PYTHON ${PYTHON_EXECUTABLE}) # Debian's GnuradioConfig.cmake overwrites PYTHON_EXECUTABLE
list(APPEND CMAKE_PREFIX_PATH ${radio_prefix})

find_package(Gnuradio 3.10 REQUIRED COMPONENTS fft)
include(GNUInstallDirs)
include(GrPython)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # for a GNU Radio outside the system's folders

add_subdirectory(lib)
add_subdirectory(python)

# A wheel holds only the component `package`; AMR_DATA is then the folder that pip copies into the prefix.
set(AMR_DATA ${CMAKE_INSTALL_DATADIR})
if(SKBUILD)
    set(AMR_DATA ${SKBUILD_DATA_DIR}/share)
endif()
install(DIRECTORY grc/ DESTINATION ${AMR_DATA}/gnuradio/grc/blocks COMPONENT package)
install(DIRECTORY examples/ DESTINATION ${AMR_DATA}/gnuradio/examples/amr COMPONENT package FILES_MATCHING PATTERN *.grc)

# Not GR_ADD_TEST, which turns VOLK's fast kernels off and so tests other code than users run.
enable_testing()
file(GLOB block_tests tests/blocks/test_*.py)
foreach(test ${block_tests})
    get_filename_component(name ${test} NAME_WE)
    add_test(NAME ${name} COMMAND ${AMR_PYTHON} -m pytest -q ${test} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/site)
endforeach()
