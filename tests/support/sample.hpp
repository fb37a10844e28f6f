#pragma once

#include "model/trace.hpp"

#include <string>
#include <vector>

namespace froom::test {

/// A small trace in memory. Tests build one, write it, run the program, and read the result back as another.
///
///     Sample run;
///     run.add_ranks(2);
///     run.on(0).enter(10, "main").send(20, 1).leave(30, "main");
///     run.on(1).receive(25, 0);
///     run.write(scratch / "run");
class Sample {
public:
    /// Appends events to one location.
    class Timeline {
    public:
        Timeline(Sample& sample, std::size_t location) : sample_(sample), location_(location) {}
        Timeline& add(Event event);
        Timeline& enter(Ticks time, std::string_view region);
        Timeline& leave(Ticks time, std::string_view region);
        Timeline& call(Ticks start, Ticks end, std::string_view region);
        /// On MPI_COMM_WORLD.
        Timeline& send(Ticks time, std::uint32_t to, std::uint32_t tag = 0, std::uint64_t bytes = 8);
        Timeline& receive(Ticks time, std::uint32_t from, std::uint32_t tag = 0, std::uint64_t bytes = 8);

    private:
        Sample& sample_;
        std::size_t location_;
    };

    Ref<String> text(std::string_view string) { return definitions.strings.intern(string); }
    /// The first region of this name, or else a new one: an MPI region if the name begins with "MPI_".
    Ref<Region> region(std::string_view name);
    Ref<Region> add_region(std::string_view name, std::string_view file, std::uint32_t line);

    /// Adds processes "Rank N" with a "Master thread" each, on a host under the machine "cluster", and to
    /// MPI_COMM_WORLD, which is communicator 0.
    void add_ranks(std::size_t count, std::string_view host = "n01");
    /// Adds a further location to a rank's process, and returns its id.
    std::size_t add_thread(std::size_t rank, std::string_view name = "Worker");
    Timeline on(std::size_t location) { return {*this, location}; }

    /// Writes `folder/traces.otf2`. The clock's offset and length are set from the events, unless it has a length.
    void write(const std::string& folder, std::uint64_t event_chunk_size = 1U << 20U) const;
    /// Reads an archive with dense ids, given as its folder or anchor. Nothing is unified or reordered.
    static Sample read(const std::string& path);
    /// As a trace on one rank, with one input called "sample". Enter and Leave come in runs, unless these have no
    /// length.
    [[nodiscard]] Trace trace(std::size_t longest_run = 0) const;

    /// A location's events as lines: the time, the type and the fields, with references by name where they have
    /// one. "10 Enter main", "20 MpiSend 1 MPI_COMM_WORLD 0 8", and attributes as " [name=value]".
    [[nodiscard]] std::vector<std::string> lines(std::size_t location) const;
    /// The names in a table, by id.
    template <class T>
    [[nodiscard]] std::vector<std::string> names(const Table<T>& table) const {
        std::vector<std::string> found;
        for (const T& row : table) {
            found.emplace_back(definitions.strings[row.name]);
        }
        return found;
    }

    Definitions definitions;
    Anchor anchor;
    /// By location.
    std::vector<std::vector<Event>> events;
};

} // namespace froom::test
