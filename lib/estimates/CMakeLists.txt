# The flags let sums and choices be vectorised. Samples are finite by the time they meet either.
find_library(FFTW3F fftw3f REQUIRED)
target_sources(gnuradio-amr PRIVATE clock_features.cc fourier.cc symbol_clock.cc tuned.cc)
target_link_libraries(gnuradio-amr PRIVATE ${FFTW3F})
set_source_files_properties(
    clock_features.cc symbol_clock.cc tuned.cc TARGET_DIRECTORY gnuradio-amr PROPERTIES
    COMPILE_OPTIONS "-O3;-fassociative-math;-fno-signed-zeros;-fno-trapping-math")
