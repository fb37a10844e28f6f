#pragma once

#include "analysis/context.hpp"

namespace froom::sinks {

enum class ReportFormat : std::uint8_t { page, slide };

/// A slide for a name that ends in .svg, and otherwise a page.
ReportFormat report_format(std::string_view name);

/// Collective: the root creates `path` with the report, which the engine then moves into place. An empty title is made
/// from the runs' names. Returns, on the root, a few words on what was written.
std::string write_report(Context context, const Trace& trace, const std::string& title, const std::string& path,
                         ReportFormat format = ReportFormat::page);

} // namespace froom::sinks
