#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <source_location>
#include <string_view>

/// A program to be traced. Its argument names a scenario, which prints the facts that a test checks the trace against.
using Scenarios = std::map<std::string_view, void (*)()>;

/// The scenarios that call the system's own functions.
Scenarios systemScenarios();
/// The Linux system scenarios that leave or interrupt hooked calls.
Scenarios unrulyScenarios();

/// The arguments after the scenario's name.
inline char** scenarioArguments = nullptr;

/// Prints "NAME ADDRESS SIZE LINE". Put it on the same line as the call that it reports, so that LINE is that call's.
template <typename Pointer>
Pointer say(const char* name, Pointer address, std::size_t size,
            std::source_location where = std::source_location::current()) {
    std::printf("%s %llu %llu %u\n", name, static_cast<unsigned long long>(reinterpret_cast<std::uintptr_t>(address)),
                static_cast<unsigned long long>(size), static_cast<unsigned>(where.line()));
    return address;
}

inline void sayNumber(const char* name, std::size_t number,
                      std::source_location where = std::source_location::current()) {
    say(name, static_cast<void*>(nullptr), number, where);
}

/// More than any heap or address space has, and hidden from the compiler, which would object.
inline volatile std::size_t tooMuch = SIZE_MAX / 64 * 63 / (sizeof(void*) == 8 ? 4096 : 1);
