#pragma once

// VECTOR_CLONES before a function compiles it for each generation of x86-64, and the loader picks the best. The
// thread sanitizer is not yet running when the loader picks.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define VECTOR_CLONES __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define VECTOR_CLONES
#endif

namespace milkink {

/// Four floats that are worked on at once.
using Four = float __attribute__((vector_size(16)));

}  // namespace milkink
