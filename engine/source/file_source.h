#pragma once

#include "engine/source/source.h"

namespace fragscope {

/// A path, or "-" for standard input, and the N of "FILE@N".
struct FileChoice {
    std::string name;
    std::optional<std::size_t> number;
};

Result<OpenedSource> openFile(const FileChoice& choice, const SourceOptions& options, Progress& progress);

} // namespace fragscope
