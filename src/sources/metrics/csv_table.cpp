#include "sources/metrics/csv_table.hpp"

#include "model/error.hpp"

namespace froom::sources::metrics {

void Skipped::add(std::string_view cell, std::uint64_t line) {
    if (count++ == 0) {
        first = fmt::format("{} on line {}", shown(cell), line);
    }
}

void Skipped::report(Findings& findings, const std::string& label, std::string_view what) const {
    if (count != 0) {
        findings.count(Severity::warning, label, fmt::format("{} (the first: {}), skipped", what, first), count);
    }
}

void DecimalMark::observe(const Number& number, std::string_view cell, std::uint64_t line) {
    proved_point_ = proved_point_ || number.proves == '.';
    proved_comma_ = proved_comma_ || number.proves == ',';
    doubted_comma_ = doubted_comma_ || number.doubtful == ',';
    if (number.doubtful != 0 && doubt_line_ == 0) {
        first_doubt_ = shown(cell);
        doubt_line_ = line;
    }
}

char DecimalMark::for_second_reading(const std::string& path, char separator) const {
    if (settled_ != 0 || doubt_line_ == 0) {
        return 0;
    }
    if (proved_point_ != proved_comma_) {
        return proved_comma_ ? ',' : '\0';
    }
    // Spreadsheets separate by semicolons where the comma is the decimal mark, and there 1.234 is a whole number.
    if (proved_comma_ || doubted_comma_ || separator == ';') {
        fail("{}, line {}: the mark in {} could be a decimal mark or separate thousands, and the other numbers do not "
             "settle it; give --decimal point or --decimal comma.",
             path, doubt_line_, first_doubt_);
    }
    return 0;
}

CsvTable::CsvTable(CsvFile& file, Header header, Dialect dialect)
    : file_(file), header_(std::move(header)), dialect_(dialect), host_(file.host), long_text_(file.text["values"]) {
    for (std::size_t column = 0; column < header_.columns.size(); ++column) {
        named_width_ = header_.columns[column].name.empty() ? named_width_ : column + 1;
    }
}

std::optional<Ticks> CsvTable::time_of(const Cells& cells, std::uint64_t line) {
    if (std::max(header_.time, header_.clock.value_or(0)) >= cells.size()) {
        return std::nullopt;
    }
    if (header_.zone && *header_.zone < cells.size() && cells[*header_.zone] != zone_cell_) {
        zone_cell_ = cells[*header_.zone];
        file_.times.set_zone(zone_named_in(zone_cell_));
    }
    std::string_view time = cells[header_.time];
    if (header_.clock) {
        if (time.empty() || cells[*header_.clock].empty()) {
            return std::nullopt;
        }
        time = (text_.assign(time) += ' ') += cells[*header_.clock];
    }
    return file_.times.read(time, header_.exponent, line);
}

bool CsvTable::fit(Cells& cells, std::uint64_t line, bool unfinished) {
    if (dialect_ == Dialect::sadf && cells[1] == "-1") {
        ++remarks_;
        return false;
    }
    if (dialect_ == Dialect::sadf && widen_sadf_header(header_, width_of(cells))) {
        for (TimedRow& held : sample_) {
            held.row.cells.resize(header_.columns.size());
        }
        layout_.reset();
    }
    if (width_of(cells) > header_.columns.size()) {
        fail("{}, line {}: the row has {} cells, but its header has {}. {}", file_.request.path, line, width_of(cells),
             header_.columns.size(),
             dialect_ == Dialect::sadf
                 ? "Run sadf -d without -h."
                 : "A cell that holds the separator, such as a decimal comma, needs quotes. If the "
                   "header is wrong, --columns replaces it.");
    }
    if (cells.size() < named_width_) {
        if (unfinished) {
            cut_rows_.add(cells.back(), line);
            return false;
        }
        ++short_rows_;
    }
    cells.resize(header_.columns.size());
    return true;
}

bool CsvTable::take(Cells& cells, std::uint64_t line, bool unfinished) {
    constexpr std::size_t enough_sample = std::size_t{2} << 20U;
    const auto time = time_of(cells, line);
    if (!time || !fit(cells, line, unfinished)) {
        return time.has_value();
    }
    if (layout_) {
        record(*time, cells, line);
        return true;
    }
    sample_.push_back({*time, {cells, line}});
    for (const std::string_view cell : cells) {
        sample_bytes_ += sizeof(std::string) + cell.size();
    }
    if (sample_bytes_ > enough_sample) {
        release_sample();
    }
    return true;
}

void CsvTable::release_sample() {
    layout_ = choose_layout(header_, sample_, dialect_);
    columns_.resize(layout_->measured.size());
    for (std::size_t at = 0; at < columns_.size(); ++at) {
        columns_[at].text = &file_.text["cells of " + shown(layout_->measured[at].quantity.name)];
    }
    for (const auto& [time, row] : std::exchange(sample_, {})) {
        record(time, row.views(), row.line);
    }
}

Subject CsvTable::subject_of(const Cells& cells) const {
    std::string_view host = layout_->host ? cells[*layout_->host] : "";
    std::string part;
    if (is_summary(host)) {
        part = "all hosts";
        host = "";
    }
    for (const auto& [column, prefix, dash_is_all] : layout_->parts) {
        if (!cells[column].empty()) {
            const bool all = dialect_ == Dialect::sadf ? cells[column] == "-1" : dash_is_all && cells[column] == "-";
            part.append(part.empty() ? "" : ", ").append(prefix).append(all ? "all" : printable(cells[column]));
        }
    }
    if (file_.interleave > 1) {
        part += fmt::format("{}device {}", part.empty() ? "" : ", ", rows_ % file_.interleave);
    }
    return {host.empty() ? host_ : printable(host), part};
}

std::optional<std::uint32_t> CsvTable::series_of(const Cells& cells, bool may_add) {
    text_ = layout_->host ? cells[*layout_->host] : "";
    for (const TableLayout::Part& part : layout_->parts) {
        (text_ += '\0') += cells[part.column];
    }
    if (file_.interleave > 1) {
        (text_ += '\0') += std::to_string(rows_ % file_.interleave);
    }
    auto known = series_.find(text_);
    if (known == series_.end() && may_add) {
        known = series_.emplace(text_, file_.recorder.series(subject_of(cells))).first;
    }
    return known == series_.end() ? std::nullopt : std::optional(known->second);
}

[[gnu::always_inline]] inline void CsvTable::add(std::uint32_t quantity, Ticks time, const Cells& cells,
                                                 const std::optional<Number>& number) {
    if (!row_series_) {
        row_series_ = series_of(cells, number.has_value());
    }
    if (number) {
        file_.recorder.add(file_.recorder.channel(*row_series_, quantity), time, number->value);
    } else if (const auto channel = row_series_ ? file_.recorder.find_channel(*row_series_, quantity) : std::nullopt) {
        file_.recorder.add_gap(*channel, time);
    }
}

void CsvTable::record_long_form(Ticks time, const Cells& cells, std::uint64_t line) {
    const TableLayout::LongForm& form = *layout_->long_form;
    const auto number = file_.number_in(cells[form.value], line, long_text_);
    const std::string_view own_unit = number ? number->unit : "";
    const std::string_view unit = own_unit.empty() && form.unit ? cells[*form.unit] : own_unit;
    (text_.assign(cells[form.name]) += '\0') += unit;
    if (!number && !long_quantities_.contains(text_)) {
        return;
    }
    const auto [known, added] = long_quantities_.try_emplace(text_);
    if (added) {
        const Heading heading = parse_heading(cells[form.name]);
        const Heading& column = header_.columns[form.value];
        const std::string& given = heading.unit.empty() ? column.unit : heading.unit;
        known->second = file_.recorder.quantity(
            {heading.name.empty() ? column.name : heading.name, is_gap(unit) ? given : printable(unit)});
    }
    add(known->second, time, cells, number);
}

void CsvTable::record(Ticks time, const Cells& cells, std::uint64_t line) {
    row_series_.reset();
    if (layout_->long_form) {
        record_long_form(time, cells, line);
    }
    for (std::size_t at = 0; at < columns_.size(); ++at) {
        const TableLayout::Measured& measured = layout_->measured[at];
        if (measured.column >= named_width_ && cells[measured.column].empty()) {
            continue;
        }
        Column& column = columns_[at];
        const auto number = file_.number_in(cells[measured.column], line, *column.text);
        if (number && (!column.quantity || number->unit != column.unit)) {
            column.unit = number->unit;
            Quantity quantity = measured.quantity;
            quantity.unit = column.unit.empty() ? quantity.unit : column.unit;
            column.quantity = file_.recorder.quantity(quantity);
        }
        if (column.quantity) {
            add(*column.quantity, time, cells, number);
        }
    }
    ++rows_;
}

void CsvTable::finish() {
    if (!sample_.empty()) {
        release_sample();
    }
    Findings& findings = file_.findings;
    const std::string& label = file_.request.label;
    cut_rows_.report(findings, label, "rows cut short by the end of the file");
    findings.count(Severity::warning, label, "rows with fewer cells than their header, read from the left",
                   short_rows_);
    findings.count(Severity::notice, label, "restart and comment records of sadf, skipped", remarks_);
}

} // namespace froom::sources::metrics
