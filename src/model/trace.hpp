#pragma once

#include "model/anchor.hpp"
#include "model/definitions.hpp"
#include "model/stream.hpp"

namespace froom {

/// A location whose events this rank reads.
struct Stream {
    Ref<Location> location;
    InputIndex input{};
    /// The size of what is read, for balancing and progress.
    std::uint64_t bytes = 0;
    std::shared_ptr<const EventSource> events;
};

/// A file that goes into the output folder beside the archive.
struct Attachment {
    std::string name;   ///< relative to the output folder
    std::string source; ///< the file to copy; if empty, `content` is written
    std::string content;
    FROOM_FIELDS(name, source, content)
};

/// A trace, spread over the ranks: the root holds its definitions, and each location is a stream on one rank.
/// Events use the ids of `definitions` and the ticks of its clock.
///
/// A source gives a trace that lies on one rank. Operators change a trace lazily: they edit the definitions and put
/// stages on the streams. Sinks read it. A copy shares the event sources, and is otherwise independent.
struct Trace {
    /// On the root. The other ranks have only the clock, whose offset and length are not known to be true.
    Definitions definitions;
    /// On the root.
    Anchor anchor;
    /// On the root.
    std::vector<Attachment> attachments;
    /// On every rank, by InputIndex.
    std::vector<std::string> labels;
    /// On every rank: by label, another that patterns may use for it.
    std::map<std::string, std::string> second_labels;
    /// This rank's, by ascending location.
    std::vector<Stream> streams;
    /// Set for an archive opened as it is, whose locations users know by `Location::input_location`.
    bool keeps_location_ids = false;

    /// Puts a stage on every stream of this rank. `make` is kept, and is called for each reading of a stream.
    void add_stage(std::function<std::unique_ptr<Stage>(const Stream&, EventSink& next, Findings&)> make);
};

} // namespace froom
