add_library(
    gnuradio-amr SHARED
    bands.cc
    boxes.cc
    comparison.cc
    detector.cc
    framer.cc
    measure.cc
    noise_floor.cc
    parts.cc
    passband.cc
    plateau.cc
    products.cc
    radio_tags.cc
    resampler.cc
    series.cc
    sidebands.cc
    signal_detector_impl.cc
    spectrogram.cc
    track.cc
    tracker.cc
    transforms.cc)
target_include_directories(gnuradio-amr PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(gnuradio-amr PUBLIC gnuradio::gnuradio-runtime gnuradio::gnuradio-fft Volk::volk)
# Samples are finite by the time they are multiplied, so complex products need no checks for NaN.
target_compile_options(gnuradio-amr PRIVATE -Wall -fno-math-errno $<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>)
set_target_properties(gnuradio-amr PROPERTIES CXX_VISIBILITY_PRESET hidden)
install(TARGETS gnuradio-amr)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
