#include "pipeline/engine/open.hpp"

#include "io/unchanged.hpp"
#include "model/error.hpp"
#include "model/hosts.hpp"
#include "otf2/definition_reader.hpp"
#include "parallel/balance.hpp"
#include "pipeline/engine/assign.hpp"
#include "pipeline/engine/join_parts.hpp"
#include "pipeline/engine/provenance.hpp"
#include "pipeline/placement/own_files.hpp"
#include "sources/source.hpp"
#include "unify/anchors.hpp"
#include "unify/unification.hpp"

#include <filesystem>
#include <set>

namespace froom::pipeline {
namespace {

/// An input that has passed its own steps. Its definitions are on the rank that it is dealt to.
using Prepared = std::map<std::string, Trace>; // by its label before the steps

/// One attempt at opening a list of inputs.
class Opening {
public:
    Opening(Session& session, const Job& job, const std::vector<Located>& inputs, bool as_is)
        : world_(session.world), job_(job), inputs_(inputs), as_is_(as_is), unification_(inputs.size() > 1) {
        std::vector<std::uint64_t> weights;
        weights.reserve(inputs.size());
        for (const Located& input : inputs) {
            weights.push_back(input.weight);
        }
        owners_ = parallel::deal_in_order(weights, world_.size());
        has_spare_core_ = session.threads() > 1 && static_cast<std::size_t>(world_.size()) >= 2 * inputs.size();
    }

    /// Reads this rank's inputs. Returns, on every rank, those that --salvage has to leave out, with the cause.
    std::map<std::uint32_t, std::string> read(const Prepared& prepared) {
        const auto received = hand_over(prepared);
        std::map<std::uint32_t, std::string> unusable;
        for (std::uint32_t input = 0; input < inputs_.size(); ++input) {
            try {
                if (const auto ready = prepared.find(inputs_[input].label); ready != prepared.end()) {
                    take_prepared(input, ready->second, received);
                } else if (owners_[input] == world_.rank()) {
                    inputs_[input].is_archive ? read_archive(input) : read_source(input);
                    world_.poll();
                }
            } catch (const Damage& damage) {
                if (!job_.salvage) {
                    throw;
                }
                unusable[input] = damage.cause();
            }
        }
        return world_.all_reduce(std::move(unusable), [](auto& into, auto next) { into.merge(next); });
    }

    /// `steps` are those that the trace will meet first.
    Opened finish(Session& session, const std::vector<Step>& steps) && {
        session.findings.merge(pass_.findings);
        session.phase("unify");
        Opened opened;
        opened.inputs = world_.broadcast(world_.concatenate(std::move(facts_)));
        unify::Unified unified = std::move(unification_).finish(world_, job_.match == Matching::stable);
        opened.matches = std::move(unified.matches);
        Trace& trace = opened.trace;
        trace.definitions = std::move(unified.definitions);
        trace.attachments = world_.concatenate(std::move(attachments_));
        std::vector<Anchor> anchors;
        for (const InputFacts& input : opened.inputs) {
            trace.labels.push_back(input.located.label);
            if (!input.located.numbered_label.empty()) {
                trace.second_labels[input.located.label] = input.located.numbered_label;
            }
            anchors.push_back(world_.is_root() ? input.anchor : Anchor());
        }
        number_origins(trace.definitions, trace.labels);
        join_parts(world_, parts_, trace.labels, trace.definitions, unified.translations, session.findings);
        trace.anchor = unify::merge_anchors(anchors);
        trace.definitions.clock = opened.inputs.front().clock;
        if (!opened.matches.empty()) {
            trace.attachments.push_back({"matches.csv", "", unify::matches_csv(opened.matches, trace.labels)});
        }
        session.phase("assign");
        assign_locations(world_, job_, steps, {owners_, std::move(unified.translations), std::move(pinned_)}, opened);
        // All other files have been read or stamped by now, so an anchor that is still the same vouches for them.
        for (std::size_t input = 0; input < opened.inputs.size(); ++input) {
            if (const auto& layout = opened.inputs[input].layout; layout && owners_[input] == world_.rank()) {
                layout->expect_unchanged();
            }
        }
        return opened;
    }

private:
    struct Handover {
        Bytes definitions;
        Anchor anchor;
        std::vector<Attachment> attachments;
        FROOM_FIELDS(definitions, anchor, attachments)
    };

    std::map<std::uint32_t, Handover> hand_over(const Prepared& prepared) {
        std::map<int, std::map<std::uint32_t, Handover>> outbox;
        for (std::uint32_t input = 0; input < inputs_.size() && world_.is_root(); ++input) {
            if (const auto ready = prepared.find(inputs_[input].label); ready != prepared.end()) {
                const Trace& trace = ready->second;
                outbox[owners_[input]][input] = {trace.definitions.pack(), trace.anchor, trace.attachments};
            }
        }
        return std::move(world_.exchange(std::move(outbox))[0]);
    }

    void take_prepared(std::uint32_t input, const Trace& trace, const std::map<std::uint32_t, Handover>& received) {
        pin(input, trace.streams);
        if (const auto own = received.find(input); own != received.end()) {
            InputFacts facts{inputs_[input], std::nullopt, "prepared by its own steps", own->second.anchor};
            facts.given_label = std::exchange(facts.located.label, trace.labels.at(0));
            attachments_.insert(attachments_.end(), own->second.attachments.begin(), own->second.attachments.end());
            add(input, std::move(facts), Definitions::unpack(own->second.definitions), {});
        }
    }

    void read_archive(std::uint32_t input) {
        const Located& located = inputs_[input];
        otf2::Archive archive = otf2::read_archive(located.path, located.label, job_.salvage, pass_.findings);
        note_location_ids(archive.definitions, archive.ids[index_of(Kind::location)]);
        if (!as_is_) {
            forget_provenance(archive.definitions);
            attach_companions(located, archive.anchor);
        }
        add(input, {located, archive.layout, "OTF2 " + archive.version, archive.anchor}, std::move(archive.definitions),
            std::move(archive.ids));
    }

    void read_source(std::uint32_t input) {
        const Located& located = inputs_[input];
        sources::Request request{located.path, located.label, job_.timezone, job_.sources, job_.salvage};
        request.more_files = located.more_files;
        request.has_spare_core = has_spare_core_;
        Trace trace;
        std::optional<sources::RunPart> part;
        request.part = &part;
        io::read_unchanged(located.path, [&] { trace = sources::read_source(request, pass_); });
        if (part) {
            parts_.push_back({input, located.path, std::move(*part)});
        }
        note_location_ids(trace.definitions, {});
        pin(input, trace.streams);
        add(input, {located, std::nullopt, trace.anchor.creator, trace.anchor}, std::move(trace.definitions), {});
    }

    static void note_location_ids(Definitions& definitions, const std::vector<std::uint64_t>& ids) {
        for (std::size_t position = 0; position < definitions.locations.size(); ++position) {
            definitions.locations.rows[position].input_location = ids.empty() ? position : ids[position];
        }
    }

    /// Score-P's other files, and those that an earlier merge has kept.
    void attach_companions(const Located& located, const Anchor& anchor) {
        namespace fs = std::filesystem;
        const fs::path folder = fs::path(located.path).parent_path();
        std::string label = located.label;
        std::replace(label.begin(), label.end(), '/', '_');
        const fs::path target = fs::path("inputs") / (label == "." || label == ".." ? "_" + label : label);
        std::set<fs::path> names(companion_names.begin(), companion_names.end());
        if (located.companions) {
            names = {located.companions->begin(), located.companions->end()};
        }
        if (anchor.creator.starts_with(own_creator)) {
            names.insert("matches.csv");
            std::error_code absent;
            for (const auto& entry : fs::recursive_directory_iterator(folder / "inputs", absent)) {
                names.insert(fs::path("inputs") / entry.path().lexically_relative(folder / "inputs"));
            }
        }
        for (const fs::path& name : names) {
            if ((located.companions && !anchor.creator.starts_with(own_creator)) ||
                fs::is_regular_file(folder / name)) {
                attachments_.push_back({target / name, folder / name, ""});
            }
        }
    }

    void pin(std::uint32_t input, const std::vector<Stream>& streams) {
        for (const Stream& stream : streams) {
            pinned_.push_back({stream.location, InputIndex{input}, stream.bytes, stream.events});
        }
    }

    void add(std::uint32_t input, InputFacts facts, Definitions definitions, FileIds ids) {
        facts.clock = definitions.clock;
        if (const auto hosts = hosts_of_locations(definitions); !hosts.empty() && hosts.front().defined()) {
            facts.first_host = definitions.strings[definitions.nodes[hosts.front()].name];
        }
        for (const Marker& marker : definitions.markers) {
            facts.first_marker = std::min(facts.first_marker.value_or(marker.time), marker.time);
        }
        facts.definitions = definitions.counts();
        facts.markers = definitions.markers.size();
        unification_.add(InputIndex{input}, facts.located.label, std::move(definitions), std::move(ids),
                         pass_.findings);
        facts_.push_back(std::move(facts));
    }

    parallel::World& world_;
    const Job& job_;
    const std::vector<Located>& inputs_;
    bool as_is_;
    bool has_spare_core_ = false;
    std::vector<int> owners_;
    Pass pass_ = world_.pass();
    unify::Unification unification_;
    std::vector<InputFacts> facts_;
    std::vector<Attachment> attachments_;
    std::vector<Stream> pinned_;
    std::vector<PartInput> parts_;
};

/// Nothing if no input is usable. An input that turns out unusable changes the numbers and labels in all the others'
/// definitions, so the opening then starts again.
std::optional<Opened> open_usable(Session& session, const Job& job, std::vector<Located> inputs,
                                  const std::vector<Step>& steps, const Prepared& prepared, bool as_is) {
    while (!inputs.empty()) {
        Opening opening(session, job, inputs, as_is);
        const auto unusable = opening.read(prepared);
        if (unusable.empty()) {
            return std::move(opening).finish(session, steps);
        }
        std::vector<Located> usable;
        for (std::uint32_t input = 0; input < inputs.size(); ++input) {
            if (unusable.contains(input)) {
                session.findings.note(Severity::loss, inputs[input].label, unusable.at(input) + " It is left out.");
            } else {
                usable.push_back(inputs[input]);
            }
        }
        inputs = std::move(usable);
    }
    return std::nullopt;
}

Opened require(Session& session, std::optional<Opened> opened) {
    if (!opened) {
        session.publish();
        fail("no input is usable, so there is nothing to salvage.");
    }
    return std::move(*opened);
}

} // namespace

Opened open_inputs(Session& session, const Job& job, std::vector<Located> inputs,
                   operators::AnonymizeState& anonymizing) {
    Prepared prepared;
    std::vector<Located> usable;
    anonymizing.on_input = true;
    for (Located& input : inputs) {
        if (const auto& steps = job.inputs.at(input.entry).steps; !steps.empty()) {
            auto alone = open_usable(session, job, {input}, steps, {}, false);
            if (!alone) {
                continue;
            }
            session.phase("steps of " + input.label, own_bytes(alone->trace));
            operators::apply(session.context(), steps, alone->trace, anonymizing);
            prepared[input.label] = std::move(alone->trace);
        }
        usable.push_back(std::move(input));
    }
    anonymizing.on_input = false;
    return require(session, open_usable(session, job, std::move(usable), job.steps, prepared, false));
}

Opened open_as_is(Session& session, const Job& job, const Located& input) {
    Opened opened = require(session, open_usable(session, job, {input}, {}, {}, true));
    opened.trace.keeps_location_ids = true;
    return opened;
}

std::uint64_t own_bytes(const Trace& trace) {
    std::uint64_t bytes = 0;
    for (const Stream& stream : trace.streams) {
        bytes += stream.bytes;
    }
    return bytes;
}

} // namespace froom::pipeline
