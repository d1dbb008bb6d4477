#pragma once

#include "engine/model/sample.h"

#include <iosfwd>
#include <map>

namespace fragscope {

/// Writes samples as CSV, a row at a time, so that a recording of any length fits in memory. It has to see every
/// sample once, through survey(), before it can name the columns.
class SampleExport {
public:
    /// With a gauge, writes the wide form: a row for each time, with that gauge for each process and then the machine's
    /// totals. Without one, writes the long form: a row for each time and process, with every gauge.
    explicit SampleExport(std::optional<Gauge> wide) : wide_(wide) {}

    void survey(const Sample& sample);
    void writeHeading(std::ostream& out) const;
    void writeRows(std::ostream& out, const Sample& sample) const;

private:
    struct Host {
        /// Maps each process to its column. Columns are numbered in order of first appearance.
        std::map<ProcessKey, std::size_t> processes;
        std::array<bool, enumCount<MachineGauge>> hasTotal{};
    };

    std::vector<std::string> processTitles() const;
    std::string ofHost(const std::string& host, std::string_view title) const;

    std::optional<Gauge> wide_;
    std::map<std::string, Host> hosts_;
    std::size_t processCount_ = 0;
};

} // namespace fragscope
