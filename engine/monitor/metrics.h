#pragma once

#include "engine/model/sample.h"

namespace fragscope {

/// In Prometheus's text format: a gauge for each figure, with the labels "name" and "pid".
std::string metricsOf(const Sample& sample);

} // namespace fragscope
