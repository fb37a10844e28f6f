#include "model/text.hpp"
#include "sinks/export/deflate.hpp"
#include "sinks/export/format.hpp"
#include "tables/timeline_rows.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <set>

namespace froom::sinks::data {
namespace {

/// Chrome's trace event format, one event a line. Every line but the first begins with a comma, so a chunk need not
/// know what comes around it.
class ChromeFormat final : public Format {
public:
    ChromeFormat(const Legend& legend, Findings& findings, bool compressed)
        : legend_(legend), catalog_(legend.catalog), findings_(findings), compressed_(compressed),
          texts_(legend.catalog.texts, json_text), counter_names_(catalog_.metrics.size()) {}

    Encoded encode(const Chunk& chunk) override {
        for (std::size_t row = 0; row < chunk.size(); ++row) {
            if (chunk.schema.row_type == typeid(CallRow)) {
                put_slice(chunk.row<CallRow>(row));
            } else if (chunk.schema.row_type == typeid(MessageRow)) {
                put_flow(chunk.row<MessageRow>(row), chunk.first + row);
            } else {
                put_counter(chunk.row<SampleRow>(row));
            }
        }
        return take_text();
    }

    void create(const std::string& path) override {
        file_ = io::File::create(path);
        if (compressed_) {
            gzip_.emplace(*file_);
        }
        put("{\"traceEvents\":[");
        put_names();
        write(0, take_text());
    }

    void begin_table(const Schema& /*schema*/, std::uint64_t /*rows*/) override {}

    void write(std::uint64_t /*first_row*/, const Encoded& chunk) override {
        if (gzip_) {
            gzip_->add(chunk.front());
        } else {
            file_->write(chunk.front());
        }
    }

    void finish() override {
        put("\n],\n\"displayTimeUnit\":\"ns\",\n");
        if (legend_.origin_wall_clock) {
            put(fmt::format("\"baseTimeNanoseconds\":{},\n", *legend_.origin_wall_clock));
        }
        // The ticks are text, since JavaScript's numbers would round them.
        put(fmt::format(
            R"("otherData":{{"format":"{}","schema_version":{},"ticks_per_second":{},"origin_ticks":"{}"}}}})",
            format_name, schema_version, legend_.ticks_per_second, legend_.origin_ticks.value_or(0)));
        put("\n");
        write(0, take_text());
        if (gzip_) {
            gzip_->finish();
        }
        file_->close();
    }

private:
    // Viewers give 0 a meaning of its own, and take only 32 bits, so these are positions counted from 1.
    [[nodiscard]] std::uint64_t pid(Ref<Location> location) const { return catalog_.tracks[location.id].process + 1; }
    static std::uint64_t tid(Ref<Location> location) { return location.id + 1; }

    void put(std::string_view text) { text_.append(text); }
    void put_number(std::uint64_t number) { fmt::format_to(fmt::appender(text_), FMT_COMPILE("{}"), number); }

    void put_microseconds(std::uint64_t nanoseconds) {
        put_number(nanoseconds / 1000);
        text_.push_back('.');
        for (const unsigned place : {100U, 10U, 1U}) {
            text_.push_back(static_cast<char>('0' + nanoseconds / place % 10));
        }
    }

    Encoded take_text() {
        const std::string_view text(text_.data(), text_.size());
        Encoded encoded;
        encoded.push_back(compressed_ ? GzipJoiner::piece(text) : Bytes(text));
        text_.clear();
        return encoded;
    }

    void put_names() {
        std::set<std::uint64_t> named;
        for (Ref<Location> location(0); location.id < catalog_.locations.size(); ++location.id) {
            const LocationRow& row = catalog_.locations[location.id];
            const auto put_metadata = [&](std::string_view name, const std::string& arguments) {
                put(fmt::format(R"({}{{"ph":"M","pid":{},"tid":{},"name":"{}","args":{{{}}}}})",
                                named.empty() ? "\n" : ",\n", pid(location), tid(location), name, arguments));
                named.insert(pid(location));
            };
            if (!named.contains(pid(location))) {
                put_metadata("process_name", "\"name\":" + texts_[row.process]);
                put_metadata("process_sort_index", fmt::format("\"sort_index\":{}", pid(location)));
            }
            put_metadata("thread_name", fmt::format(R"("name":{},"location":"{}")", texts_[row.name], row.id));
        }
    }

    /// Leaves the event open for more members.
    void begin_event(char phase, Ref<Location> location, Ticks time, std::string_view quoted_name) {
        put(",\n{\"ph\":\"");
        text_.push_back(phase);
        put(R"(","pid":)");
        put_number(pid(location));
        put(R"(,"tid":)");
        put_number(tid(location));
        put(R"(,"name":)");
        put(quoted_name);
        put(R"(,"ts":)");
        put_microseconds(legend_.nanoseconds(time));
    }

    void put_slice(const CallRow& call) {
        begin_event('X', call.location, call.start, texts_[catalog_.name_of(Holds::region, call.region.id)]);
        put(R"(,"dur":)");
        put_microseconds(legend_.nanoseconds(call.end) - legend_.nanoseconds(call.start));
        put(R"(,"cat":)");
        put(texts_[call.region.defined() ? catalog_.regions[call.region.id].paradigm : Ref<String>()]);
        put("}");
    }

    void put_flow(const MessageRow& message, std::uint64_t row) {
        begin_event('s', message.sender, message.send_time, R"("message")");
        fmt::format_to(fmt::appender(text_),
                       FMT_COMPILE(R"(,"cat":"mpi","id":{},"args":{{"bytes":{},"tag":{},"communicator":{}}}}})"),
                       row + 1, message.bytes, message.tag,
                       texts_[catalog_.name_of(Holds::communicator, message.communicator.id)]);
        begin_event('f', message.receiver, message.receive_time, R"("message")");
        fmt::format_to(fmt::appender(text_), FMT_COMPILE(R"(,"cat":"mpi","id":{},"bp":"e"}})"), row + 1);
    }

    const std::string& counter_name(std::uint64_t metric) {
        std::string& name = counter_names_[metric];
        if (name.empty()) {
            const MetricRow& row = catalog_.metrics[metric];
            const std::string_view unit = catalog_.texts[row.unit];
            const std::string_view scope = catalog_.texts[row.scope];
            name = json_text(std::string(catalog_.texts[row.name]) + (unit.empty() ? "" : fmt::format(" [{}]", unit)) +
                             (scope.empty() ? "" : fmt::format(" of {}", scope)));
        }
        return name;
    }

    /// A counter belongs to a process, and its id keeps those of two threads apart.
    void put_counter(const SampleRow& sample) {
        if (!std::isfinite(sample.value)) {
            findings_.count(Severity::warning,
                            std::string(catalog_.texts[catalog_.locations[sample.location.id].label]),
                            "metric values that are infinite or NaN, which JSON cannot hold, left out", 1);
            return;
        }
        begin_event('C', sample.location, sample.time, counter_name(sample.metric));
        fmt::format_to(fmt::appender(text_), FMT_COMPILE(R"(,"id":"{}","args":{{"value":{}}}}})"), tid(sample.location),
                       sample.value);
    }

    const Legend& legend_;
    const Catalog& catalog_;
    Findings& findings_;
    bool compressed_;
    QuotedTexts texts_;
    std::vector<std::string> counter_names_;
    fmt::memory_buffer text_;
    std::optional<io::File> file_;
    std::optional<GzipJoiner> gzip_;
};

} // namespace

std::unique_ptr<Format> chrome_format(const Legend& legend, Findings& findings) {
    return std::make_unique<ChromeFormat>(legend, findings, false);
}

std::unique_ptr<Format> chrome_gzip_format(const Legend& legend, Findings& findings) {
    return std::make_unique<ChromeFormat>(legend, findings, true);
}

} // namespace froom::sinks::data
