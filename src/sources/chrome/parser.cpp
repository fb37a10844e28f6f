#include "sources/chrome/parser.hpp"

#include <utility>

namespace froom::sources::chrome {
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

} // namespace

Parser::Parser(const std::string& path, bool salvage) : stream_(path, pass_), salvage_(salvage) {}

void Parser::fill(Batch& batch, std::size_t text_size) {
    constexpr std::size_t least_record = 64;
    batch.members.clear();
    batch.size = batch.skipped = 0;
    stream_.keep_texts_in(batch.texts);
    const std::uint64_t until = stream_.position() + text_size;
    try {
        do {
            step(batch);
        } while (place_ != Place::after_events && place_ != Place::end && stream_.position() < until &&
                 batch.size < text_size / least_record);
        if (place_ == Place::end) {
            stream_.expect_end();
        }
    } catch (const std::exception&) {
        batch.error = std::current_exception();
    }
    batch.is_last = place_ == Place::end || batch.error;
    batch.bytes = std::exchange(bytes_, 0);
}

void Parser::step(Batch& batch) {
    if (place_ == Place::events) {
        read_event(batch);
    } else if (place_ == Place::members) {
        read_member(batch);
    } else if (place_ == Place::after_events) {
        stream_.end_element('}');
        place_ = Place::members;
    } else if (stream_.take('[')) {
        is_bare_array_ = found_events_ = true;
        place_ = Place::events;
    } else {
        stream_.take('{');
        place_ = Place::members;
    }
}

void Parser::read_member(Batch& batch) {
    place_ = stream_.record([&](json::Cursor& cursor) {
        if (cursor.take('}')) {
            return Place::end;
        }
        const std::string_view name = cursor.key();
        if (name == "traceEvents" && cursor.take('[')) {
            found_events_ = true;
            return Place::events;
        }
        batch.members.push_back({name, cursor.value()});
        return Place::members;
    });
    if (place_ == Place::members) {
        stream_.end_element('}');
    }
}

void Parser::read_event(Batch& batch) {
    if (batch.size == batch.records.size()) {
        batch.records.emplace_back();
    }
    const auto read_element = [&](json::Cursor& cursor) {
        // Commas count as blanks here, since writers that append to a file put them before, after and twice.
        if (cursor.take(',')) {
            return true;
        }
        if (cursor.take(']')) {
            return false;
        }
        batch.records[batch.size].read(cursor);
        ++batch.size;
        return true;
    };
    try {
        if ((is_bare_array_ && stream_.at_end()) || !stream_.record(read_element)) {
            place_ = is_bare_array_ ? Place::end : Place::after_events;
        }
    } catch (const json::BadSyntax& damage) {
        if (!salvage_) {
            throw Damage(damage.cause(), "--salvage skips such events.");
        }
        if (!stream_.skip_to("{]", resumes_events)) {
            throw;
        }
        ++batch.skipped;
    }
}

} // namespace froom::sources::chrome
