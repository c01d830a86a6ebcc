add_library(
    gnuradio-amr SHARED
    backlog.cc
    bands.cc
    boxes.cc
    bumps.cc
    comparison.cc
    continuity.cc
    conversion.cc
    detector.cc
    framer.cc
    gathering.cc
    joiner.cc
    kernels.cc
    measure.cc
    neighbours.cc
    noise_floor.cc
    parts.cc
    passband.cc
    plateau.cc
    power_image.cc
    products.cc
    radio_tags.cc
    resampler.cc
    row_transform.cc
    screen.cc
    series.cc
    sidebands.cc
    signal_detector_impl.cc
    skirts.cc
    spectrogram.cc
    stream.cc
    track.cc
    tracker.cc
    transforms.cc)
target_include_directories(gnuradio-amr PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gnuradio-amr PUBLIC gnuradio::gnuradio-runtime gnuradio::gnuradio-fft Volk::volk)
# Samples are finite by the time they are multiplied, so complex products need no checks for NaN.
target_compile_options(gnuradio-amr PRIVATE -Wall -fno-math-errno $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)
# Sums are vectorised only if their order may change. No NaN reaches these loops.
set_source_files_properties(
    kernels.cc PROPERTIES COMPILE_OPTIONS
    "-O3;-fassociative-math;-ffinite-math-only;-fno-signed-zeros;-fno-trapping-math")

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
add_subdirectory(estimates)
