// Large arrays that cost nothing until they are used.
#pragma once

#include <cstdlib>
#include <memory>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace gr::amr {

template <class T>
using pages = std::unique_ptr<T[], decltype(&std::free)>;

//! Values added to the length of a row, so that a column does not fall into one set of the cache.
constexpr int ROW_PADDING = 16;

//! Uninitialised, and on huge pages where there are any: faulting small ones in costs more than filling them.
template <class T>
pages<T> allocate_pages(size_t count)
{
    constexpr size_t HUGE_PAGE = 2 << 20;
    const size_t bytes = (count * sizeof(T) / HUGE_PAGE + 1) * HUGE_PAGE;
    pages<T> memory(static_cast<T*>(std::aligned_alloc(HUGE_PAGE, bytes)), std::free);
    if (!memory)
        throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    madvise(memory.get(), bytes, MADV_HUGEPAGE);
#endif
    return memory;
}

} // namespace gr::amr
