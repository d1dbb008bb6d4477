#include "engine/monitor/metrics.h"

#include "engine/base/text.h"

#include <fmt/format.h>

namespace fragscope {
namespace {

struct Metric {
    const char* name;
    const char* help;
};

// In the order of Gauge. No name ends in "_count", which Prometheus reserves for histograms.
constexpr std::array<Metric, enumCount<Gauge>> metrics{{
    {"virtual_bytes", "Address space in use, reserved or committed."},
    {"resident_bytes", "The working set."},
    {"committed_bytes", "Address space in use that is not merely reserved."},
    {"free_bytes", "Free address space."},
    {"largest_usable_bytes", "The largest request that the system would place by itself."},
    {"mappings", "The number of mappings."},
}};

std::string heading(Metric metric) {
    return fmt::format("# HELP fragscope_{0} {1}\n# TYPE fragscope_{0} gauge\n", metric.name, metric.help);
}

/// printable() spells out a newline. The format's own escape would pass it on, raw, to whatever shows the label.
std::string escaped(std::string_view value) {
    return replaced(replaced(printable(value), "\\", "\\\\"), "\"", "\\\"");
}

} // namespace

std::string metricsOf(const Sample& sample) {
    std::string text;
    for (const Gauge gauge : allOf<Gauge>()) {
        const Metric metric = metrics[indexOf(gauge)];
        text += heading(metric);
        for (const auto& [key, readings] : sample.processes) {
            if (const auto value = readings[gauge]) {
                text += fmt::format("fragscope_{}{{name=\"{}\",pid=\"{}\"}} {}\n", metric.name, escaped(key.name),
                                    key.pid.value_or(0), *value);
            }
        }
    }
    return text;
}

} // namespace fragscope
