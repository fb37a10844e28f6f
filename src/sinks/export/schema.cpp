#include "sinks/export/schema.hpp"

#include <cstddef>

namespace froom::sinks::data {

#define FROOM_COLUMN(ROW, NAME, HOLDS, DESCRIPTION)                                                                    \
    { #NAME, Holds::HOLDS, offsetof(ROW, NAME), sizeof(ROW::NAME), DESCRIPTION }

const std::vector<Schema>& schemas() {
    // clang-format off
    static const std::vector<Schema> all{
        {TableId::locations, "locations", "location",
         "Threads, accelerator streams and metric recorders", sizeof(LocationRow), {
            FROOM_COLUMN(LocationRow, id, location_id, "The location's id in the archive"),
            FROOM_COLUMN(LocationRow, name, text, "The location's name"),
            FROOM_COLUMN(LocationRow, type, text, "cpu_thread, accelerator_stream, metric or unknown"),
            FROOM_COLUMN(LocationRow, process, text, "The name of its location group"),
            FROOM_COLUMN(LocationRow, mpi_rank, number, "The world rank of its process within its input, or -1"),
            FROOM_COLUMN(LocationRow, host, text, "The name of its host"),
            FROOM_COLUMN(LocationRow, input, number, "The position of its input in the merge, from 0"),
            FROOM_COLUMN(LocationRow, label, text, "The label of its input")}},
        {TableId::regions, "regions", "region",
         "Functions and other stretches of code", sizeof(RegionRow), {
            FROOM_COLUMN(RegionRow, id, number, "The row number"),
            FROOM_COLUMN(RegionRow, name, text, "The name that is shown"),
            FROOM_COLUMN(RegionRow, canonical_name, text, "The name for tools, often mangled"),
            FROOM_COLUMN(RegionRow, paradigm, text, "OTF2's paradigm, such as mpi or user"),
            FROOM_COLUMN(RegionRow, role, text, "OTF2's role, such as function or barrier"),
            FROOM_COLUMN(RegionRow, file, text, "The source file"),
            FROOM_COLUMN(RegionRow, begin_line, number, "The first line"),
            FROOM_COLUMN(RegionRow, end_line, number, "The last line")}},
        {TableId::communicators, "communicators", "communicator",
         "Communicators and thread teams", sizeof(CommunicatorRow), {
            FROOM_COLUMN(CommunicatorRow, id, number, "The row number"),
            FROOM_COLUMN(CommunicatorRow, name, text, "The communicator's name")}},
        {TableId::metrics, "metrics", "metric",
         "Each member of each metric class and instance", sizeof(MetricRow), {
            FROOM_COLUMN(MetricRow, id, number, "The row number"),
            FROOM_COLUMN(MetricRow, name, text, "The member's name"),
            FROOM_COLUMN(MetricRow, description, text, "The member's description"),
            FROOM_COLUMN(MetricRow, unit, text, "The unit of its samples"),
            FROOM_COLUMN(MetricRow, mode, text, "OTF2's mode, such as accumulated_start or absolute_point"),
            FROOM_COLUMN(MetricRow, scope, text, "The name of what an instance measures; empty for a class")}},
        {TableId::calls, "calls", "call",
         "Each stay in a region, by location and start, the outer first", sizeof(CallRow), {
            FROOM_COLUMN(CallRow, start, time, "When the region was entered"),
            FROOM_COLUMN(CallRow, end, time, "When it was left"),
            FROOM_COLUMN(CallRow, depth, number, "How many calls lie around this one"),
            FROOM_COLUMN(CallRow, region, region, "The region, or -1"),
            FROOM_COLUMN(CallRow, location, location, "Where it ran")}},
        {TableId::messages, "messages", "message",
         "Each MPI send that was matched with a receive", sizeof(MessageRow), {
            FROOM_COLUMN(MessageRow, sender, location, "The location that recorded the send"),
            FROOM_COLUMN(MessageRow, receiver, location, "The location that recorded the receive"),
            FROOM_COLUMN(MessageRow, send_time, time, "When the send began"),
            FROOM_COLUMN(MessageRow, receive_time, time, "When the receive completed"),
            FROOM_COLUMN(MessageRow, bytes, bytes, "The length that was sent"),
            FROOM_COLUMN(MessageRow, communicator, communicator, "The communicator"),
            FROOM_COLUMN(MessageRow, tag, number, "The tag")}},
        {TableId::samples, "samples", "metric sample",
         "Each recorded value of a metric, by location and time", sizeof(SampleRow), {
            FROOM_COLUMN(SampleRow, time, time, "When it was recorded"),
            FROOM_COLUMN(SampleRow, location, location, "The location that recorded it"),
            FROOM_COLUMN(SampleRow, metric, metric, "What was measured"),
            FROOM_COLUMN(SampleRow, value, real, "In the metric's unit, with its base and exponent applied")}},
        {TableId::profile, "profile", "profile row",
         "Totals for each region that a location visited", sizeof(ProfileRow), {
            FROOM_COLUMN(ProfileRow, location, location, "The location"),
            FROOM_COLUMN(ProfileRow, region, region, "The region, or -1"),
            FROOM_COLUMN(ProfileRow, visits, number, "How often it was entered"),
            FROOM_COLUMN(ProfileRow, inclusive, duration, "Time in it and in what it called; recursion counts once"),
            FROOM_COLUMN(ProfileRow, exclusive, duration, "Time in the region itself")}},
        {TableId::matrix, "matrix", "matrix cell",
         "Totals for each pair of MPI ranks with a send between them", sizeof(MatrixRow), {
            FROOM_COLUMN(MatrixRow, sender, location, "The location that stands for the sending rank"),
            FROOM_COLUMN(MatrixRow, receiver, location, "The location that stands for the receiving rank"),
            FROOM_COLUMN(MatrixRow, messages, number, "How many were sent"),
            FROOM_COLUMN(MatrixRow, bytes, bytes, "Their total length"),
            FROOM_COLUMN(MatrixRow, matched, number, "How many of them were matched with a receive")}},
    };
    // clang-format on
    return all;
}

#undef FROOM_COLUMN

} // namespace froom::sinks::data
