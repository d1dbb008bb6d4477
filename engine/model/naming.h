#pragma once

#include "engine/model/capture.h"

namespace fragscope {

/// The last part of a path, by the rules of the system that it came from.
std::string_view fileName(std::string_view path, Os os);
/// For a path whose system is not known: either slash separates.
std::string_view fileName(std::string_view path);

/// Linux names memory that has no file after a file that never existed, such as "/dev/zero (deleted)". This says what
/// it is, and returns any other owner as it is.
std::string_view plainOwner(std::string_view owner);

/// What to call a region in a few words: "libc.so.6", "AudioMixer", "Stack of thread 812", "Reserved". A guess ends in
/// a question mark.
std::string blockName(const Capture& capture, const Region& region);

/// The name that a used region is grouped under: its owner or, if it has none, its role, such as "[stack]" or
/// "[private]". The name has no address or thread id, so it means the same in two runs of a program.
std::string_view ownerGroup(const Capture& capture, const Region& region);

/// The text of each of the capture's warnings.
std::vector<std::string> warningsOf(const Capture& capture);

/// "java · pid 4312 · 64-bit Linux"
std::string describe(const Process& process);

/// "java (4312)"
std::string withPid(std::string_view name, std::optional<Pid> pid);

std::string capitalized(std::string_view word);

} // namespace fragscope
