#pragma once

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace gr::amr {

//! While it lives, this thread takes denormal numbers for zero. On many x86 CPUs they are a hundred times slower.
struct denormal_guard {
#ifdef __SSE2__
    static constexpr unsigned FLUSH_INPUTS_AND_RESULTS = 0x8040;
    const unsigned before = _mm_getcsr();
    denormal_guard() { _mm_setcsr(before | FLUSH_INPUTS_AND_RESULTS); }
    ~denormal_guard() { _mm_setcsr(before); }
#endif
};

} // namespace gr::amr
