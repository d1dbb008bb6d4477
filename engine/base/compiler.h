#pragma once

// What differs between GCC, Clang and Visual C++. Code that is also built for Windows names no compiler's extensions.

#include <cstdint>

#if defined(_MSC_VER) && !defined(__clang__)
#include <intrin.h>

#define FRAGSCOPE_ALWAYS_INLINE [[msvc::forceinline]]
#define FRAGSCOPE_NEVER_INLINE __declspec(noinline)
#define FRAGSCOPE_INLINE_ITS_CALLS [[msvc::flatten]]
#define FRAGSCOPE_RETURN_ADDRESS _ReturnAddress()
#define FRAGSCOPE_FRAME_ADDRESS _AddressOfReturnAddress()
#define FRAGSCOPE_CRASH() __ud2()
#define FRAGSCOPE_PREFETCH(address, isKept)                                                                            \
    _mm_prefetch(reinterpret_cast<const char*>(address), (isKept) ? _MM_HINT_T0 : _MM_HINT_NTA)
#else
#define FRAGSCOPE_ALWAYS_INLINE [[gnu::always_inline]]
#define FRAGSCOPE_NEVER_INLINE [[gnu::noinline]]
#define FRAGSCOPE_INLINE_ITS_CALLS [[gnu::flatten]]
#define FRAGSCOPE_RETURN_ADDRESS __builtin_return_address(0)
#define FRAGSCOPE_FRAME_ADDRESS __builtin_frame_address(0)
#define FRAGSCOPE_CRASH() __builtin_trap()
#define FRAGSCOPE_PREFETCH(address, isKept) __builtin_prefetch(address, 0, (isKept) ? 3 : 0)
#endif

namespace fragscope {

FRAGSCOPE_ALWAYS_INLINE inline void prefetch(const void* address) {
    FRAGSCOPE_PREFETCH(address, true);
}

/// For bytes that are used once, and should not push others out of the cache.
FRAGSCOPE_ALWAYS_INLINE inline void prefetchBriefly(const void* address) {
    FRAGSCOPE_PREFETCH(address, false);
}

struct Division {
    std::uint64_t quotient = 0;
    std::uint64_t remainder = 0;
};

/// a * b / divisor, by long multiplication that keeps the remainder below the divisor at each step.
constexpr Division divideProductByBits(std::uint64_t a, std::uint64_t b, std::uint64_t divisor) {
    Division result;
    const auto add = [&result, divisor](Division term) {
        const bool carries = result.remainder >= divisor - term.remainder;
        result.quotient += term.quotient + (carries ? 1 : 0);
        result.remainder += term.remainder - (carries ? divisor : 0);
    };
    const Division once{a / divisor, a % divisor};
    for (int bit = 63; bit >= 0; --bit) {
        add(result);
        add((b >> bit & 1) != 0 ? once : Division());
    }
    return result;
}

/// a * b / divisor, where the product may need 128 bits.
inline Division divideProduct(std::uint64_t a, std::uint64_t b, std::uint64_t divisor) {
#if defined(_M_X64) && defined(_MSC_VER) && !defined(__clang__)
    Division result;
    std::uint64_t high = 0;
    const std::uint64_t low = _umul128(a, b, &high);
    result.quotient = _udiv128(high % divisor, low, divisor, &result.remainder);
    return result;
#elif defined(__SIZEOF_INT128__) && !defined(_MSC_VER)
    __extension__ using Wide = unsigned __int128;
    const auto quotient = static_cast<std::uint64_t>(Wide{a} * b / divisor);
    return {quotient, a * b - quotient * divisor};
#else
    return divideProductByBits(a, b, divisor);
#endif
}

} // namespace fragscope
