#pragma once

#include <atomic>

/// In a program that links deny_memory.cpp, opening /proc/PID/mem fails while this is set.
extern std::atomic<bool> deniesMemory;
