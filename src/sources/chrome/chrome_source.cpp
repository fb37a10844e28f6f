#include "sources/chrome/chrome_source.hpp"

#include "sources/chrome/converter.hpp"
#include "sources/json/json_stream.hpp"

namespace froom::sources {
namespace chrome {
namespace {

/// Whether an event begins here, or the last one has just ended and the rest of the file is sound.
bool resumes_events(json::Cursor& cursor) {
    if (!cursor.take(']')) {
        Record record;
        record.read(cursor);
        return record.has.phase.present();
    }
    while (!cursor.at_end() && cursor.take(',') && cursor.peek() != '}') {
        cursor.key();
        cursor.value();
    }
    return cursor.at_end() || (cursor.take('}') && cursor.at_end());
}

/// Walks the outer structure of the file.
class Reader {
public:
    Reader(const Request& request, Pass& pass, logs::LogBuilder& log, Converter& converter)
        : stream_(request.path, pass), salvage_(request.salvage), log_(log), converter_(converter) {}

    void read() {
        if (stream_.take('[')) {
            read_events(true);
        } else {
            stream_.take('{');
            while (!stream_.take('}')) {
                read_member();
                stream_.end_element('}');
            }
        }
        stream_.expect_end();
    }

    [[nodiscard]] bool found_events() const { return found_events_; }

private:
    void read_member() {
        const bool is_events = stream_.record([&](json::Cursor& cursor) {
            const std::string_view name = cursor.key();
            if (name == "traceEvents" && cursor.take('[')) {
                return true;
            }
            converter_.add_member(name, cursor.value());
            return false;
        });
        if (is_events) {
            read_events(false);
        }
    }

    /// Commas count as blanks here, since writers that append to a file put them before, after and twice.
    void read_events(bool may_stay_open) {
        found_events_ = true;
        const auto read_element = [&](json::Cursor& cursor) {
            if (cursor.take(']')) {
                return false;
            }
            if (!cursor.take(',')) {
                record_.read(cursor);
                converter_.add(record_);
            }
            return true;
        };
        for (bool more = true; more && !(may_stay_open && stream_.at_end());) {
            try {
                more = stream_.record(read_element);
            } catch (const json::BadSyntax& damage) {
                if (!salvage_) {
                    throw Damage(damage.cause(), "--salvage skips such events.");
                }
                if (!stream_.skip_to("{]", resumes_events)) {
                    throw;
                }
                log_.count(Severity::loss, "events that are not valid JSON, skipped");
            }
        }
    }

    json::Stream stream_;
    bool salvage_;
    logs::LogBuilder& log_;
    Converter& converter_;
    Record record_;
    bool found_events_ = false;
};

} // namespace
} // namespace chrome

Trace read_chrome_trace(const Request& request, Pass& pass) {
    logs::LogBuilder log(request, pass);
    chrome::Converter converter(log);
    {
        chrome::Reader reader(request, pass, log, converter);
        try {
            reader.read();
        } catch (const Damage& damage) {
            if (!reader.found_events()) {
                fail("{}\n  No events come before that place.", damage.cause());
            }
            log.survive(damage);
        }
        if (!reader.found_events() || converter.skipped_all()) {
            fail("{} is JSON, but not a trace: it has no {}.\n  Write it in Chrome's trace event format; "
                 "tau_trace2json, for one, needs -chrome.",
                 request.path,
                 reader.found_events() ? R"(event with a known phase ("ph") and a time in microseconds ("ts"))"
                                       : R"(array "traceEvents")");
        }
    }
    return converter.finish();
}

} // namespace froom::sources
