#include "model/text.hpp"
#include "sinks/export/format.hpp"
#include "sinks/export/joined_file.hpp"

#include <fmt/compile.h>

#include <cmath>
#include <cstring>

namespace froom::sinks::data {
namespace {

/// Chrome's trace event format, one event a line. Every line but the first begins with a comma, so a location need not
/// know what comes around it.
class ChromeFormat final : public TimelineFormat {
public:
    ChromeFormat(const Legend& legend, const Strings& texts, JoinedFile& file)
        : legend_(legend), texts_(texts), file_(file) {}

    void header() override {
        const Catalog& catalog = legend_.catalog;
        put("{\"traceEvents\":[");
        std::set<std::uint32_t> named;
        for (std::uint32_t location = 0; location < catalog.locations.size(); ++location) {
            const LocationRow& row = catalog.locations[location];
            const Track track{location, catalog.process_of(Ref<Location>(location))};
            const auto put_metadata = [&](std::string_view name, const std::string& arguments) {
                put(fmt::format(R"({}{{"ph":"M",{},"name":"{}","args":{{{}}}}})", named.empty() ? "\n" : ",\n",
                                ids_of(track), name, arguments));
                named.insert(track.process);
            };
            if (!named.contains(track.process)) {
                put_metadata("process_name", "\"name\":" + json_text(catalog.texts[row.process]));
                put_metadata("process_sort_index", fmt::format("\"sort_index\":{}", track.process + 1));
            }
            put_metadata("thread_name",
                         fmt::format(R"("name":{},"location":"{}")", json_text(catalog.texts[row.name]), row.id));
            file_.flush_if_full();
        }
    }

    void begin(Track track) override {
        file_.begin(std::uint64_t{track.location} + 1);
        track_ = track;
        ids_ = ids_of(track);
        call_start_ = fmt::format(",\n{{\"ph\":\"X\",{},\"name\":", ids_);
    }

    void enter(const Slice& call) override {
        begin_call({call.name, call.category}, call.start, call.end);
        end_event(call.arguments);
    }
    void run(const PlainCalls& calls) override {
        enters_.resize(calls.ends.size() + 1);
        std::size_t count = 0;
        for (const RegionEvent& event : calls.events) {
            enters_[count] = &event;
            count += 1 - event.leaves();
        }
        for (std::size_t at = 0; at < count; ++at) {
            begin_call(calls.labels[calls.label_of(*enters_[at])], enters_[at]->time, calls.ends[at]);
            file_.buffer.push_back('}');
            file_.flush_if_full();
        }
    }
    void leave(Ticks /*time*/) override {}

    void mark(Track track, const Slice& mark) override {
        const std::string ids = track.location == track_.location ? ids_ : ids_of(track);
        begin_event('i', ids, quoted(mark.name), mark.start);
        put(R"(,"s":"t","cat":)");
        put(quoted(mark.category));
        end_event(mark.arguments);
        for (const Arrow arrow : mark.arrows) {
            put_flow(ids, mark.start, arrow, arrow.starts ? mark.arguments : std::span<const Argument>());
        }
    }
    void describe_arrow(const Slice& end) override { put_flow(ids_, end.start, end.arrows.front(), end.arguments); }

    /// A counter belongs to a process, and its id keeps those of two threads apart.
    void sample(Ticks time, std::uint64_t /*metric*/, Ref<String> name, double value) override {
        if (!std::isfinite(value)) {
            ++not_finite_;
            return;
        }
        begin_event('C', ids_, quoted(name), time);
        fmt::format_to(fmt::appender(file_.buffer), FMT_COMPILE(R"(,"id":"{}","args":{{"value":{}}})"),
                       track_.location + 1, value);
        end_event({});
    }

    void end(const std::string& label) override {
        legend_.context.findings.count(Severity::warning, label,
                                       "metric values that are infinite or NaN, which JSON cannot hold, left out",
                                       std::exchange(not_finite_, 0));
    }

    void trailer() override {
        put("\n],\n\"displayTimeUnit\":\"ns\",\n");
        if (legend_.origin_wall_clock) {
            put(fmt::format("\"baseTimeNanoseconds\":{},\n", *legend_.origin_wall_clock));
        }
        // The ticks are text, since JavaScript's numbers would round them.
        put(fmt::format(
            R"("otherData":{{"format":"{}","schema_version":{},"ticks_per_second":{},"origin_ticks":"{}"}}}})",
            format_name, schema_version, legend_.ticks_per_second, legend_.origin_ticks.value_or(0)));
        put("\n");
    }

private:
    /// Viewers give 0 a meaning of its own, and take only 32 bits, so these are positions counted from 1.
    static std::string ids_of(Track track) {
        return fmt::format(R"("pid":{},"tid":{})", track.process + 1, track.location + 1);
    }

    static char* copy(char* to, std::string_view text) {
        std::memcpy(to, text.data(), text.size());
        return to + text.size();
    }

    static char* microseconds(char* to, std::uint64_t nanoseconds) {
        to = fmt::format_to(to, FMT_COMPILE("{}."), nanoseconds / 1000);
        const auto rest = static_cast<unsigned>(nanoseconds % 1000);
        *to++ = static_cast<char>('0' + rest / 100);
        *to++ = static_cast<char>('0' + rest / 10 % 10);
        *to++ = static_cast<char>('0' + rest % 10);
        return to;
    }

    void put(std::string_view text) { file_.written(std::copy(text.begin(), text.end(), file_.room(text.size()))); }

    /// Each text is quoted once, when it is first needed.
    const std::string& quoted(Ref<String> text) {
        return !quoted_.empty() && !quoted_[text.id].empty() ? quoted_[text.id] : quote(text);
    }
    [[gnu::noinline]] const std::string& quote(Ref<String> text) {
        quoted_.resize(texts_.size());
        return quoted_[text.id] = json_text(texts_[text]);
    }

    void begin_call(RegionLabel label, Ticks start_ticks, Ticks end_ticks) {
        const std::string& name = quoted(label.name);
        const std::string& category = quoted(label.category);
        const std::uint64_t start = legend_.time(start_ticks);
        constexpr std::size_t most_for_the_rest = 96;
        char* to = file_.room(call_start_.size() + name.size() + category.size() + most_for_the_rest);
        to = copy(copy(to, call_start_), name);
        to = microseconds(copy(to, R"(,"ts":)"), start);
        to = microseconds(copy(to, R"(,"dur":)"), legend_.time(end_ticks) - start);
        file_.written(copy(copy(to, R"(,"cat":)"), category));
    }

    void begin_event(char phase, std::string_view ids, std::string_view quoted_name, Ticks time) {
        put(",\n{\"ph\":\"");
        file_.buffer.push_back(phase);
        put("\",");
        put(ids);
        put(R"(,"name":)");
        put(quoted_name);
        put(R"(,"ts":)");
        constexpr std::size_t most_digits = 24;
        file_.written(microseconds(file_.room(most_digits), legend_.time(time)));
    }

    void end_event(std::span<const Argument> arguments) {
        for (const Argument& argument : arguments) {
            put(&argument == arguments.data() ? R"(,"args":{)" : ",");
            put(quoted(argument.name));
            put(":");
            put_value(argument);
        }
        arguments.empty() ? put("}") : put("}}");
        file_.flush_if_full();
    }

    void put_value(const Argument& argument) {
        const auto out = fmt::appender(file_.buffer);
        const Value value = argument.value;
        const auto number = value.number();
        if (value.type == OTF2_TYPE_STRING) {
            put(argument.is_json ? texts_[Ref<String>(value.bits)] : quoted(Ref<String>(value.bits)));
        } else if (value.type == OTF2_TYPE_UINT64) {
            fmt::format_to(out, FMT_COMPILE("{}"), value.bits);
        } else if (value.type == OTF2_TYPE_INT64) {
            fmt::format_to(out, FMT_COMPILE("{}"), static_cast<std::int64_t>(value.bits));
        } else if (number && std::isfinite(*number)) {
            fmt::format_to(out, FMT_COMPILE("{}"), *number);
        } else {
            put(number ? fmt::format(R"("{}")", *number) : "null");
        }
    }

    /// The id is text, since JavaScript's numbers would round it.
    void put_flow(std::string_view ids, Ticks time, Arrow arrow, std::span<const Argument> arguments) {
        begin_event(arrow.starts ? 's' : 'f', ids, R"("message")", time);
        fmt::format_to(fmt::appender(file_.buffer), FMT_COMPILE(R"(,"cat":"mpi","id":"0x{:x}"{})"), arrow.id,
                       arrow.starts ? "" : R"(,"bp":"e")");
        end_event(arguments);
    }

    const Legend& legend_;
    const Strings& texts_;
    JoinedFile& file_;
    std::vector<std::string> quoted_;
    Track track_;
    std::string ids_;
    std::string call_start_;
    std::vector<const RegionEvent*> enters_;
    std::uint64_t not_finite_ = 0;
};

} // namespace

std::unique_ptr<TimelineFormat> chrome_format(const Legend& legend, const Strings& texts, JoinedFile& file) {
    return std::make_unique<ChromeFormat>(legend, texts, file);
}

} // namespace froom::sinks::data
