#include "engine/memory/module_files.h"

namespace fragscope {
namespace {

/// Keeps well below the usual limit of 1,024 open files.
constexpr std::size_t mostOpenFiles = 64;

} // namespace

std::size_t ModuleFiles::readSome(Address start, std::span<char> buffer) const {
    const Module* const module = capture_.moduleAt(start);
    const Region& region = capture_.regionHolding(start);
    if (module == nullptr || !region.ownerIsFile || region.protection.value_or(Protection()).write) {
        return 0;
    }
    if (!files_.contains(module->range.start)) {
        if (files_.size() == mostOpenFiles) {
            files_.clear();
        }
        files_.emplace(module->range.start, open_(*module));
    }
    return files_.at(module->range.start)
        .read(region.fileOffset + (start - region.range.start),
              std::min<Bytes>(buffer.size(), region.range.end - start))
        .copy(buffer.data(), buffer.size());
}

Address ModuleFiles::endOfAbsence(Address absent) const {
    return absent < capture_.limits().ceiling ? capture_.regionHolding(absent).range.end : highestCeiling;
}

} // namespace fragscope
