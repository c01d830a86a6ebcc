#pragma once

//! Compiles a function, and what it calls, once for each width of vector. The loader picks the widest that the CPU has.
#ifdef AMR_CLONES
#define VECTORISED __attribute__((target_clones(AMR_CLONES), flatten))
#else
#define VECTORISED
#endif
