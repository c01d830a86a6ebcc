# build/site/gnuradio/amr is the package as installed, made of links so that edits need no rebuild.
set(AMR_SITE ${PROJECT_BINARY_DIR}/site/gnuradio/amr)
file(MAKE_DIRECTORY ${AMR_SITE})
# For mypy, to which the rest of GNU Radio is untyped.
file(WRITE ${AMR_SITE}/../__init__.pyi "from typing import Any\n\ndef __getattr__(name: str) -> Any: ...\n")
file(GLOB parts ${CMAKE_CURRENT_SOURCE_DIR}/amr/*)
list(FILTER parts EXCLUDE REGEX "/(bindings|__pycache__)$")
list(APPEND parts ${PROJECT_SOURCE_DIR}/training)
foreach(part ${parts})
    get_filename_component(name ${part} NAME)
    file(CREATE_LINK ${part} ${AMR_SITE}/${name} SYMBOLIC)
endforeach()

find_package(pybind11 REQUIRED)
pybind11_add_module(amr_python NO_EXTRAS amr/bindings/amr_python.cc)
target_link_libraries(amr_python PRIVATE gnuradio-amr)
# conda-forge builds GNU Radio without these ABI tags, and bindings share its types only if they do the same.
file(STRINGS ${Gnuradio_DIR}/GrPybind.cmake untagged REGEX "PYBIND11_BUILD_ABI=\"\"")
if(untagged)
    target_compile_definitions(amr_python PRIVATE PYBIND11_COMPILER_TYPE="" PYBIND11_BUILD_ABI="")
endif()
set_target_properties(amr_python PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${AMR_SITE} INSTALL_RPATH ${CMAKE_INSTALL_FULL_LIBDIR})

set(AMR_PACKAGE ${GR_PYTHON_DIR}/gnuradio/amr)
install(TARGETS amr_python DESTINATION ${AMR_PACKAGE})
install(DIRECTORY amr/ ${PROJECT_SOURCE_DIR}/training DESTINATION ${AMR_PACKAGE} REGEX "/(bindings|__pycache__)$" EXCLUDE)
