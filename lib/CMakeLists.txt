find_library(FFTW3F fftw3f REQUIRED)
# Sums are vectorised only if their order may change. These files never choose by the value of a sum that may be NaN.
set(REORDERED
    estimates/clock_features.cc
    estimates/symbol_clock.cc
    estimates/tuned.cc
    series.cc
    stft/kernels.cc)
add_library(
    gnuradio-amr SHARED
    ${REORDERED}
    block/conversion.cc
    block/flowgraph.cc
    block/radio_tags.cc
    cfar/cfar.cc
    channelizer/channelizer.cc
    fourier.cc
    stft/frame_transform.cc
    stft/stft.cc)
set_source_files_properties(
    ${REORDERED} PROPERTIES COMPILE_OPTIONS "-O3;-fassociative-math;-fno-signed-zeros;-fno-trapping-math")
target_include_directories(gnuradio-amr PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gnuradio-amr PUBLIC gnuradio::gnuradio-runtime gnuradio::gnuradio-fft Volk::volk PRIVATE ${FFTW3F})
# Samples are finite by the time they are multiplied, so complex products need no checks for NaN.
target_compile_options(gnuradio-amr PRIVATE -Wall -fno-math-errno $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)

include(CheckCXXSourceCompiles)
set(AMR_CLONES [["avx512f","avx2","default"]] CACHE STRING "The instruction sets that the inner loops are built for")
check_cxx_source_compiles(
    "__attribute__((target_clones(${AMR_CLONES}))) int zero() { return 0; } int main() { return zero(); }"
    AMR_HAS_CLONES)
if(AMR_HAS_CLONES)
    target_compile_definitions(gnuradio-amr PRIVATE "AMR_CLONES=${AMR_CLONES}")
endif()

set_target_properties(gnuradio-amr PROPERTIES CXX_VISIBILITY_PRESET hidden)
install(TARGETS gnuradio-amr)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
