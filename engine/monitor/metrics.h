#pragma once

#include "engine/model/result.h"
#include "engine/model/sample.h"

#include <filesystem>

namespace fragscope {

/// In Prometheus's text format: a gauge for each figure, with the labels "name" and "pid".
std::string metricsOf(const Sample& sample);

/// By renaming, so that node_exporter's textfile collector never reads half a file.
Result<void> writeMetrics(const std::filesystem::path& path, const Sample& sample);

} // namespace fragscope
