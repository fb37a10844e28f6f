#include "pipeline/engine/write_archive.hpp"

#include "otf2/anchor_file.hpp"
#include "otf2/archive_stream.hpp"
#include "otf2/definition_writer.hpp"
#include "otf2/event_writer.hpp"
#include "otf2/linker.hpp"
#include "pipeline/engine/provenance.hpp"

#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <set>

namespace froom::pipeline {
namespace {

/// The version of what we add to OTF2: the FROOM:: properties and the files beside the archive.
constexpr const char* archive_format_version = "1";

/// What one rank has written.
struct Slice {
    std::vector<std::pair<Ref<Location>, Extent>> locations;
    std::uint64_t linked = 0;
    std::uint64_t largest_definitions = 0;
    std::uint64_t bytes = 0;
    FROOM_FIELDS(locations, linked, largest_definitions, bytes)
};

/// Linked files keep their chunks, so the output takes the size that most of the bytes have.
std::uint64_t commonest_chunk_size(parallel::World& world, const Trace& trace) {
    using Bytes = std::map<std::uint64_t, std::uint64_t>;
    Bytes by_size;
    for (const Stream& stream : trace.streams) {
        if (const StoredEvents* stored = stream.events->stored()) {
            by_size[stored->access->layout.event_chunk] += stream.bytes;
        }
    }
    by_size = world.all_reduce(std::move(by_size), [](Bytes& into, const Bytes& next) {
        for (const auto& [size, bytes] : next) {
            into[size] += bytes;
        }
    });
    const auto most = std::max_element(by_size.begin(), by_size.end(),
                                       [](const auto& a, const auto& b) { return a.second < b.second; });
    return most == by_size.end() ? otf2::default_event_chunk : most->first;
}

Slice write_slice(Context context, const Trace& trace, const otf2::ArchiveLayout& layout, ArchiveOptions options) {
    Slice slice;
    Pass pass = context.world.pass();
    otf2::Linker linker(layout);
    otf2::OpenFolders folders;
    for (const Stream& stream : trace.streams) {
        const std::string& label = trace.labels.at(index_of(stream.input));
        const auto linked =
            options.link_events ? linker.link(*stream.events, label, stream.location.id, pass) : std::nullopt;
        slice.linked += linked ? 1U : 0U;
        slice.locations.emplace_back(
            stream.location,
            linked ? *linked : otf2::write_location(*stream.events, layout, stream.location.id, folders, pass));
        slice.bytes +=
            options.measure ? io::file_size(layout.events(stream.location.id), &folders.output).value_or(0) : 0;
        pass.advance(0);
    }
    // An open folder still gives the files of an archive that has been moved away, so opening them shows nothing.
    std::set<InputIndex> checked;
    for (const Stream& stream : trace.streams) {
        if (const StoredEvents* stored = stream.events->stored();
            stored != nullptr && checked.insert(stream.input).second) {
            stored->access->layout.expect_unchanged();
        }
    }
    slice.largest_definitions = linker.largest_definitions();
    context.findings.merge(pass.findings);
    return slice;
}

/// With its parents. Mostly it takes one call, where `create_directories` would examine the path first.
void make_folder(const std::filesystem::path& path) {
    int status = ::mkdir(path.c_str(), 0777);
    if (status != 0 && errno == ENOENT && path.has_parent_path()) {
        make_folder(path.parent_path());
        status = ::mkdir(path.c_str(), 0777);
    }
    if (status != 0 && errno != EEXIST) {
        io::fail_with_errno("create", path);
    }
}

void write_attachments(parallel::World& world, const std::vector<Attachment>& attachments, const std::string& folder) {
    std::vector<std::vector<Attachment>> shares(static_cast<std::size_t>(world.size()));
    for (std::size_t at = 0; at < attachments.size(); ++at) {
        shares[at * shares.size() / attachments.size()].push_back(attachments[at]);
    }
    std::filesystem::path made = folder;
    for (const Attachment& attachment : world.scatter(std::move(shares))) {
        const std::filesystem::path path = folder + '/' + attachment.name;
        if (std::exchange(made, path.parent_path()) != path.parent_path()) {
            make_folder(made);
        }
        attachment.source.empty() ? io::write_file(path, attachment.content) : io::copy_file(attachment.source, path);
        world.poll();
    }
}

Written sum_of(const std::vector<Slice>& slices, const Trace& trace) {
    const Definitions& definitions = trace.definitions;
    Written written{std::vector<Extent>(trace.labels.size()), definitions.locations.size(), 0, definitions.counts()};
    Span span;
    for (const Slice& slice : slices) {
        written.linked += slice.linked;
        written.bytes += slice.bytes;
        for (const auto& [id, extent] : slice.locations) {
            written.by_input.at(index_of(definitions.locations[id].input)).include(extent);
            span.include(extent.span);
        }
    }
    written.clock = definitions.clock.covering(span);
    return written;
}

} // namespace

Written write_archive(Context context, Trace trace, const std::string& folder, ArchiveOptions options) {
    parallel::World& world = context.world;
    otf2::ArchiveLayout layout{folder + '/' + std::string(otf2::archive_name),
                               options.link_events ? commonest_chunk_size(world, trace) : otf2::default_event_chunk};
    if (world.is_root() && ::mkdir(layout.base.c_str(), 0777) != 0) {
        io::fail_with_errno("create", layout.base);
    }
    write_attachments(world, trace.attachments, folder);
    const std::vector<Slice> slices = world.gather(write_slice(context, trace, layout, options));
    if (!world.is_root()) {
        return {};
    }

    Definitions& definitions = trace.definitions;
    Written written = sum_of(slices, trace);
    for (const Slice& slice : slices) {
        layout.definition_chunk = std::max(layout.definition_chunk, slice.largest_definitions);
        for (const auto& [id, extent] : slice.locations) {
            definitions.locations[id].events = extent.events;
        }
    }
    definitions.clock = written.clock;
    record_provenance(definitions, trace.labels);
    written.definitions = definitions.counts();
    trace.anchor.creator = std::string(own_creator) + " " FROOM_VERSION;
    trace.anchor.set_property("FROOM::FORMAT_VERSION", archive_format_version);
    otf2::respell_properties(trace.anchor, context.findings);
    otf2::write_archive(layout, trace.anchor, definitions);
    return written;
}

Written foresee_archive(Context context, const Trace& trace, bool encode) {
    Slice slice;
    Pass pass = context.world.pass();
    for (const Stream& stream : trace.streams) {
        if (encode) {
            otf2::EventWriter writer(io::File::discarding(), otf2::default_event_chunk);
            stream.events->read(writer, pass);
            slice.locations.emplace_back(stream.location, writer.finish());
            slice.bytes += writer.bytes();
        } else {
            slice.locations.emplace_back(stream.location, stream.events->extent(pass));
            slice.bytes += stream.bytes;
        }
        pass.advance(0);
    }
    context.findings.merge(pass.findings);
    return sum_of(context.world.gather(std::move(slice)), trace);
}

} // namespace froom::pipeline
