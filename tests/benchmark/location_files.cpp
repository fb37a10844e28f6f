// Event and local definition files, byte by byte, since libotf2's time grows with the square of the locations.

#include "libotf2.hpp"
#include "random.hpp"
#include "run.hpp"

#include <bit>
#include <cstring>
#include <fstream>
#include <utility>

namespace benchmark {
namespace {

static_assert(std::endian::native == std::endian::little);

enum Record : std::uint8_t {
    mapping_table = 5,
    clock_offset = 6,
    timestamp = 5,
    enter_event = 12,
    leave_event = 13,
    send_event = 14,
    receive_event = 18,
    collective_begin = 22,
    collective_end = 23,
    metric_event = 31,
};

/// A file of chunks. The caller makes room before each record.
class ChunkFile {
public:
    ChunkFile(const std::string& path, std::uint64_t chunk_size) : size_(chunk_size) {
        file_.exceptions(std::ios::failbit | std::ios::badbit);
        file_.open(path, std::ios::binary);
        // Clearing a new chunk for each small location would take longer than all else.
        static std::vector<char> shared_chunk(OTF2_CHUNK_SIZE_MAX);
        chunk_ = shared_chunk.data();
        next_ = chunk_ + header_size;
    }

    void u8(std::uint64_t value) { *next_++ = static_cast<char>(value); }
    void u64(std::uint64_t value) { put(value, sizeof value); }
    void compressed(std::uint64_t value) {
        const auto size = static_cast<std::size_t>((std::bit_width(value) + 7) / 8);
        u8(size);
        put(value, size);
    }

    void begin_event(std::uint64_t time, Record record) {
        if (next_ + longest_event > chunk_ + size_) {
            std::fill(next_, chunk_ + size_, 0);
            flush(size_);
        }
        if (time != time_) {
            u8(timestamp);
            u64(time_ = time);
        }
        u8(record);
        ++events_;
    }

    /// Writes what `fields` writes after its length, which takes nine bytes if the record may be long.
    template <class Fields>
    void sized(Fields fields, bool may_be_long = false) {
        if (may_be_long) {
            u8(0xFF);
        }
        const std::size_t width = may_be_long ? 8 : 1;
        char* const place = std::exchange(next_, next_ + width);
        fields();
        const auto length = static_cast<std::uint64_t>(next_ - place) - width;
        std::memcpy(place, &length, width);
    }

    void close() {
        u8(2);
        u8(1);
        flush(static_cast<std::size_t>(next_ - chunk_));
        file_.close();
    }

private:
    static constexpr std::size_t header_size = 18;
    static constexpr std::size_t longest_event = 64;

    void put(std::uint64_t value, std::size_t size) {
        std::memcpy(next_, &value, sizeof value);
        next_ += size;
    }

    void flush(std::size_t size) {
        next_ = chunk_;
        u8(3);
        u8(0x42);
        u64(std::exchange(flushed_, events_) + 1);
        u64(events_);
        file_.write(chunk_, static_cast<std::streamsize>(size));
        time_ = 0;
    }

    std::ofstream file_;
    std::size_t size_;
    char* chunk_;
    char* next_;
    std::uint64_t time_ = 0;
    std::uint64_t events_ = 0;
    std::uint64_t flushed_ = 0;
};

/// What a rank knows only locally, and its .def file corrects: its region ids and its clock.
struct LocalView {
    LocalView(const Run& run, std::uint32_t rank)
        : regions(run.regions), rotation((1 + 7 * rank) % regions), lag(1'000'000 + 1013 * std::uint64_t{rank}),
          drift(20 + rank % 80) {}

    [[nodiscard]] std::uint64_t local_id(std::uint64_t region) const {
        return region + rotation - (region + rotation < regions ? 0 : regions);
    }

    std::uint64_t regions;
    std::uint64_t rotation;
    std::uint64_t lag;
    /// Over the whole run. It is less than any gap between a send and its receive.
    std::uint64_t drift;
};

class EventFile {
public:
    EventFile(const Run& run, std::uint32_t rank, const std::string& path)
        : run_(run), rank_(rank), view_(run, rank), random_(std::uint64_t{run.index} << 32U | rank),
          file_(path, event_chunk_size), time_(run.start - view_.lag) {}

    void write() {
        region_event(enter_event, main_region);
        for (std::uint64_t step = 0; step < run_.steps; ++step) {
            // The first step gives up one call to main, so that the count stays round.
            write_step(run_.start - view_.lag + step * run_.period, run_.calls[rank_] - (step == 0 ? 1 : 0));
        }
        region_event(leave_event, main_region);
        file_.close();
    }

private:
    static constexpr std::size_t deepest = 12;

    void write_step(std::uint64_t begin, std::uint64_t calls) {
        const auto wait_until = [&](std::uint64_t percent) { time_ = begin + run_.period * percent / 100; };
        wait_until(1);
        sample_counters();
        region_event(enter_event, step_region);
        compute(calls, run_.period * 8 / 10 / (2 * calls + 1));
        wait_until(83);
        message(mpi_send, send_event, (rank_ + 1) % run_.ranks());
        wait_until(88);
        message(mpi_recv, receive_event, (rank_ + run_.ranks() - 1) % run_.ranks());
        wait_until(92);
        region_event(enter_event, mpi_allreduce);
        file_.begin_event(time_, collective_begin);
        file_.sized([] {});
        wait_until(96);
        end_allreduce();
        region_event(leave_event, mpi_allreduce);
        wait_until(97);
        sample_counters();
        region_event(leave_event, step_region);
    }

    void compute(std::uint64_t calls, std::uint64_t longest_gap) {
        std::array<std::uint64_t, deepest> stack{};
        for (std::size_t depth = 0; calls + depth != 0;) {
            time_ += longest_gap / 2 + random_.below(longest_gap / 2);
            if (calls != 0 && (depth == 0 || (depth < deepest && random_.below(2) == 0))) {
                stack.at(depth) = fixed_regions + random_.mostly_small(run_.regions - fixed_regions);
                region_event(enter_event, stack.at(depth++));
                --calls;
            } else {
                region_event(leave_event, stack.at(--depth));
            }
        }
    }

    void region_event(Record record, std::uint64_t region) {
        file_.begin_event(time_, record);
        file_.compressed(view_.local_id(region));
    }

    void message(FixedRegion region, Record record, std::uint32_t peer) {
        region_event(enter_event, region);
        file_.begin_event(time_ += 1 + random_.below(run_.period / 100), record);
        file_.sized([&] {
            file_.compressed(peer);
            file_.compressed(0);
            file_.compressed(7);
            file_.compressed(65536);
        });
        time_ += run_.period / 100;
        region_event(leave_event, region);
    }

    void end_allreduce() {
        file_.begin_event(time_, collective_end);
        file_.sized([&] {
            file_.u8(OTF2_COLLECTIVE_OP_ALLREDUCE);
            file_.compressed(0);
            file_.u8(0xFF); // no root
            file_.compressed(std::uint64_t{8} * run_.ranks());
            file_.compressed(std::uint64_t{8} * run_.ranks());
        });
    }

    void sample_counters() {
        file_.begin_event(time_, metric_event);
        file_.sized([&] {
            file_.compressed(0);
            file_.u8(counters_.size());
            for (std::uint64_t& counter : counters_) {
                file_.u8(OTF2_TYPE_UINT64);
                file_.compressed(counter += random_.below(run_.period));
            }
        });
    }

    const Run& run_;
    std::uint32_t rank_;
    LocalView view_;
    Random random_;
    ChunkFile file_;
    std::uint64_t time_;
    std::array<std::uint64_t, counter_names.size()> counters_{};
};

void write_local_definitions(const Run& run, std::uint32_t rank, const std::string& path) {
    const LocalView view(run, rank);
    ChunkFile file(path, run.definition_chunk_size);
    const auto write_table = [&] {
        file.u8(OTF2_MAPPING_REGION);
        file.compressed(view.regions);
        file.u8(OTF2_ID_MAP_DENSE);
        for (std::uint64_t id = 0; id < view.regions; ++id) {
            file.compressed((id + view.regions - view.rotation) % view.regions);
        }
    };
    file.u8(mapping_table);
    file.sized(write_table, true);
    for (const std::uint64_t at_end : {0U, 1U}) {
        file.u8(clock_offset);
        file.sized([&] {
            file.u64(run.start - view.lag + at_end * run.length());
            file.compressed(view.lag + at_end * view.drift);
            file.u64(std::bit_cast<std::uint64_t>(0.0));
        });
    }
    file.close();
}

} // namespace

void write_location_files(const Run& run, std::uint32_t rank, const std::string& stem) {
    EventFile(run, rank, stem + ".evt").write();
    write_local_definitions(run, rank, stem + ".def");
}

} // namespace benchmark
