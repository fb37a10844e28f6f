#pragma once

#include "sources/chrome/record.hpp"
#include "sources/json/json_stream.hpp"

namespace froom::sources::chrome {

/// What a stretch of the file holds. Its views live until it or a later batch is filled again.
struct Batch {
    /// Of the outer object. They come before the records.
    std::vector<Record::Argument> members;
    /// Only the first `size` count; the others keep their memory.
    std::vector<Record> records;
    std::size_t size = 0;
    /// Events that are no JSON.
    std::uint64_t skipped = 0;
    /// Of the file on disk.
    std::uint64_t bytes = 0;
    bool is_last = false;
    /// What has ended the file after these records.
    std::exception_ptr error;
    json::Texts texts;
};

/// Walks the outer structure of a file. It shares nothing with the rest of the job, so it may run on another thread.
class Parser {
public:
    /// With `salvage`, it steps over events that are no JSON.
    Parser(const std::string& path, bool salvage);

    /// Reads on for about `text_size` bytes.
    void fill(Batch& batch, std::size_t text_size);
    [[nodiscard]] bool found_events() const { return found_events_; }

private:
    enum class Place : std::uint8_t { start, members, events, after_events, end };

    void step(Batch& batch);
    void read_member(Batch& batch);
    void read_event(Batch& batch);

    std::uint64_t bytes_ = 0;
    Pass pass_{{}, [this](std::uint64_t bytes) { bytes_ += bytes; }};
    json::Stream stream_;
    bool salvage_;
    Place place_ = Place::start;
    bool is_bare_array_ = false;
    bool found_events_ = false;
};

} // namespace froom::sources::chrome
