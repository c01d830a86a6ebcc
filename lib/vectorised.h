#pragma once

//! Compiles a function once for each width of vector; the loader picks the widest that the CPU has.
#ifdef AMR_CLONES
#define VECTORISED __attribute__((target_clones(AMR_CLONES)))
#else
#define VECTORISED
#endif
